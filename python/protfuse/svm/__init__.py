"""The SVM layer of both predictors: libsvm solves, and kernel values come by matrix product."""
