import random

import pytest

import fuzz


@pytest.mark.parametrize("parser", fuzz.PARSERS)
def test_a_mutated_file_is_read_or_refused_by_name(formats, parser):
    tried, read = fuzz.fuzz(formats, parser, random.Random(0), lambda tried: tried < 200)
    assert 0 < read < tried
