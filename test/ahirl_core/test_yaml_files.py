import pytest

from ahirl_core.errors import InputError
from ahirl_core.yaml_files import read_yaml


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_reads_the_same_as_windows_saves_it(tmp_path, encoding):
    (path := tmp_path / "a.yaml").write_text("a: 1\nb: é\na: 1\n", encoding, newline="\r\n")
    assert read_yaml(path) == {"a": "1", "b": "é"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("origin: [0, 0]\norigin: [1, 0]", "origin is set twice"),
        ("a:\xa01\nb: 2", "line 2.*no-break space"),
        ("a:\n\tb: 2", r"line 2, column 1.*\\t"),
        ("a: !!python/object/apply:os.getcwd []", "constructor"),
        ("[" * 5000, "recursion"),
        ("#" * 1_000_001, "at most"),
    ],
    ids=lambda value: value[:20],
)
def test_a_wrong_file_names_the_cause(tmp_path, text, cause):
    (path := tmp_path / "a.yaml").write_text(text, "utf-8")
    with pytest.raises(InputError, match=cause):
        read_yaml(path)
