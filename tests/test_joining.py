from dataclasses import replace

import pytest
from numpy.testing import assert_array_equal

import protfuse as pf
from samples import made_up_proteins, pssm_text, table_text

A, B, C = made_up_proteins(3)


@pytest.fixture
def read(write):
    def read(files, **options):
        paths = [write(f"pssms/{name}.pssm", text) for name, text in files.items()]
        return pf.read(write("set.tsv", table_text([A, B])), pssm=paths[0].parent, **options)

    return read


def test_profiles_go_by_id_or_sequence_and_never_by_position(read):
    found = read({"a_first": pssm_text(B), A.id: pssm_text(A), "0": pssm_text(C), "cut": "Last"})
    assert_array_equal(found[0].pssm, A.pssm)
    assert_array_equal(found[1].pssm, B.pssm)


def test_the_profile_of_another_protein_is_refused(read):
    other = replace(A, sequence=A.sequence[:4] + "W" + A.sequence[5:])
    with pytest.raises(
        pf.InputError, match="not the PSSM of protein 'p0_0': it has W at position 5"
    ):
        read({A.id: pssm_text(other)})


def test_a_damaged_profile_that_is_needed_is_an_error(read):
    with pytest.raises(pf.InputError, match=r"p0_1\.pssm: line 8"):
        read({A.id: pssm_text(A), B.id: pssm_text(B)[:1000]}, missing="skip")


def test_two_different_profiles_for_one_protein_are_refused(read):
    with pytest.raises(pf.InputError, match="a different one in"):
        read({"x": pssm_text(A), "y": pssm_text(replace(A, pssm=A.pssm + 1))})


def test_profiles_that_match_nothing_are_an_error(read):
    with pytest.raises(pf.InputError, match="no PSSM there has the id or the sequence"):
        read({"x": pssm_text(C)})


def test_the_row_for_a_final_stop_is_dropped(read):
    longer = pf.Protein("x", A.sequence + "X", [*A.pssm, [-4] * 20])
    assert_array_equal(read({"x": pssm_text(longer).replace(" X ", " * ")})[0].pssm, A.pssm)


def test_each_way_to_treat_a_missing_profile(read):
    files = {A.id: pssm_text(A)}
    assert read(files)[1].pssm is None
    with pytest.raises(pf.InputError, match="'p0_1' has no PSSM"):
        read(files, missing="error")
    with pytest.warns(UserWarning, match="skipped 1 .*p0_1"):
        assert [protein.id for protein in read(files, missing="skip")] == [A.id]
    with pytest.warns(UserWarning, match="BLOSUM62"):
        assert [p.pssm_is_blosum62 for p in read(files, missing="blosum62")] == [False, True]


def test_states_and_alignments_join_too(write):
    fasta = write("a.fasta", ">a\nMKVLW\n")
    alignment = write("hits.fasta", ">query\nMKVLW\n>hit\nMRVIW\n")
    [protein] = pf.read(fasta, pssm=alignment, sse=write("states", ">a\n-HHE.\n"))
    assert (protein.sse, protein.percentages[1].max()) == ("CHHEC", 50)
