"""Values worked out on paper, so that the kernels and the reference cannot be wrong together."""

import numpy as np
import pytest
from pytest import approx
from scipy import fft

import protfuse as pf
from protfuse import _core

# Column A is 1, 2, 6; column R is 0, 3, -1; the others are zero.
MATRIX = np.pad([[1.0, 0], [2, 3], [6, -1]], ((0, 0), (0, 18)))


@pytest.fixture(params=[pf.extract, pf.reference.extract], ids=["rust", "numpy"])
def values(request):
    def values(item, name):
        labels = (full.rpartition(".")[2] for full in pf.feature_names(name))
        return dict(zip(labels, request.param([item], name)[0], strict=True))

    return values


def test_autocovariance(values):
    found = values(MATRIX, "pssm.autocovariance")  # A less its mean is -2, -1, 3
    assert [found[f"lag{lag}_A"] for lag in (1, 2, 3)] == approx([(2 - 3) / 2, -6, 0])


def test_cross_covariance(values):
    found = values(MATRIX, "pssm.cross_covariance")  # R less its mean is -2/3, 7/3, -5/3
    assert found["lag1_AR"] == approx((-2 * 7 / 3 + 5 / 3) / 2)


def test_ngrams(values):
    bigram, trigram = values(MATRIX, "pssm.bigram"), values(MATRIX, "pssm.trigram")
    assert [bigram[pair] for pair in ("AA", "AR", "RA", "RR")] == [14, 1, 18, -3]
    assert [trigram[triple] for triple in ("AAA", "ARA", "AAR", "RAA")] == [12, 18, -2, 0]
    assert values(MATRIX, "pssm.bigram:normalize=true")["AA"] == 7
    assert values(MATRIX, "pssm.gapped_bigram")["AR"] == -1


def test_dct(values):
    assert values(MATRIX, "pssm.dct")["0_0"] == approx(11 / 60**0.5)
    matrix = np.random.default_rng(0).normal(size=(700, 20))
    expected = fft.dctn(matrix, norm="ortho")[:20].ravel()
    assert list(values(matrix, "pssm.dct").values()) == approx(expected, abs=1e-10)


def test_pseudo_pssm(values):
    rows = np.array([[3, 1] * 10, [0, 8] * 10, [5] * 20])  # standardised, column A is 1, -1, 0
    found = values(rows, "pssm.pseudo_pssm")
    assert [found[k] for k in ("mean_A", "lag1_A", "lag2_A", "lag3_A")] == approx([0, 2.5, 1, 0])


def test_a_substitution_matrix_has_zeros_for_other_letters(values):
    assert values("AWXA", "smr.bigram")["AW"] == 4 * 11
    assert values("AW", "smr.bigram:matrix=HENS920102")["AA"] == 6 * -4


def test_the_sets(values):
    states = "CHHHHHCEEECHH"  # helices at 2-6 and 12-13, a strand at 8-10
    expected = [7 / 13, 3 / 13, 45 / 156, 27 / 156, 5 / 13, 3 / 13, 1 / 13, 1 / 13]
    assert list(values(states, "sse.set1").values()) == approx([*expected, 0.5, 0.5, 2 / 21, 1 / 9])
    second = values(states, "sse.set2")
    assert second["position_C"] == approx((1 + 7 + 11) / 13)
    assert second["position_squared_E"] == approx((64 + 81 + 100) / 169)
    assert (second["length_H"], second["length_long_H"]) == approx((3.5 / 13, 5 / 13))
    assert [second[f"p_{pair}"] for pair in ("HH", "HE", "EH", "EE")] == [0, 1, 1, 0]
    assert second["length_deviation_H"] == approx(4.5**0.5)
    assert second["position_deviation_E"] == approx(1 / 13)
    assert list(values("HEEHHEEHHEHC", "sse.set3").values())[:3] == [2, 1, 3]


def test_pairs(values):
    doubtful = pf.Protein("p", sse="HE", sse_probabilities=np.array([[0.6, 0, 0.4], [0, 1, 0]]))
    assert values(doubtful, "sse.pairs")["distance1_H_E"] == approx(0.3)
    assert values("HE", "sse.pairs")["distance1_H_E"] == approx(0.32)


def test_composition_leaves_out_other_letters(values):
    assert values("AAAA", "seq.dpc")["AA"] == 1
    assert values("aaxr", "seq.aac")["A"] == approx(2 / 3)
    assert values("AAXRA", "seq.dpc")["RA"] == 0.5


def test_order_descriptors(values):
    qso = values("GW", "seq.qso:max_lag=1")  # Grantham's distance is 184
    assert qso["grantham_lag1"] == approx(0.1 * 184**2 / (1 + 0.1 * 184**2))
    assert values("AAAA", "seq.pseaac")["A"] == 1
    assert values("AR" * 4, "seq.moran:properties=KYTJ820101")["KYTJ820101_lag1"] == approx(-1)
    assert values("AR" * 4, "seq.geary:properties=KYTJ820101")["KYTJ820101_lag1"] == approx(1.75)


def test_ctd(values):
    found = values("KKADAAAK", "seq.ctd")
    assert (found["C_charge_1"], found["T_charge_12"]) == approx((3 / 8, 2 / 7))
    assert [found[f"D_charge_2_{q}"] for q in (0, 25, 50, 75, 100)] == [37.5, 37.5, 62.5, 75, 87.5]


def test_the_filter():
    assert _core.filter_states("CCHCCEECHHHHC") == "CCCCCEECHHHHC"
    assert _core.filter_states("HHHEHHH") == "HHHHHHH"
    assert _core.filter_states("EEHCC") == "EECCC"  # a tie goes to coil


def test_scores():
    assert pf.metrics.q3("HH?EC", "HCCEC") == 75
    assert pf.metrics.sov94("HHHH", "HCHH") == 150
    assert pf.metrics.sov99("HHHH", "HCHH") == 50
    assert pf.metrics.sov99("HH?HH", "HHHHH") == 100
    assert pf.metrics.q3(["HH", "EEEEEE"], ["CC", "EEEEEE"]) == 75
    with pytest.raises(pf.InputError, match="chain 0 has 2 observed states and 1 predicted"):
        pf.metrics.q3("HH", "H")


def test_class_scores():
    confusion = pf.metrics.confusion_matrix("aaabbc", "aabbbb", "abc")
    assert confusion.tolist() == [[2, 1, 0], [0, 2, 0], [0, 1, 0]]
    assert pf.metrics.precision(confusion).tolist() == [100, 50, 0]
    assert pf.metrics.recall(confusion) == approx([200 / 3, 100, 0])
    assert pf.metrics.mcc(confusion) == approx([600 / 72**0.5, 50, 0])
    assert pf.metrics.calibration_error([0.95, 0.95, 0.55, 0.55], [1, 0, 1, 1]) == approx(0.45)
