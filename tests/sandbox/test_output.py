import tarfile
from io import BytesIO

from hypothesis import given
from hypothesis import strategies as st

from darner.sandbox.output import Capture, read_reports


def archive_of(files):
    archive = BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as tar:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            tar.addfile(member, BytesIO(content))
    return archive.getvalue()


@given(st.lists(st.integers(0, 40_000), max_size=8))
def test_long_output_keeps_its_head_and_tail(sizes):
    capture, chunks = Capture(10, 20), [b"%d" % n * size for n, size in enumerate(sizes)]
    for chunk in chunks:
        capture.add(chunk)
    whole = b"".join(chunks).decode()
    cut = f"{whole[:10]}\n[{len(whole) - 30} bytes left out]\n{whole[-20:]}"
    assert capture.text() == (whole if len(whole) <= 30 else cut)


def test_reports_are_read_from_several_archives_and_stay_inside_their_folder():
    archives = archive_of({"./a": b"1", "../b": b"2", "/c": b"3"}) + archive_of({"./d": b"4"})
    assert read_reports(archives) == {"a": b"1", "d": b"4"}


@given(st.integers(0, 3000), st.binary(max_size=600))
def test_a_broken_archive_gives_what_is_whole_in_it(length, rubbish):
    files = {"a": b"1" * 700, "b": b"2" * 700}
    assert read_reports(archive_of(files)[:length]).items() <= files.items()
    assert read_reports(archive_of(files) + rubbish) == files
