import pytest

from tests.errors.reading import findings, sample, summary

MESSAGE = "assignment to entry in nil map"


@pytest.mark.parametrize("mode", ["debug", "release"])
def test_a_recovered_panic_is_read_with_its_code(mode):
    text = sample(f"gin/{mode}.log")
    assert summary(text) == [("panic", MESSAGE, ("/srv/app/main.go", 12, "(*Stock).Add"), 2)]
    assert findings(text).issues[0].event.last.frames[-2].code == "stock.counts[sku]++"


@pytest.mark.parametrize("root", ["/opt/tools/go/1.22/src/", ""])
def test_without_the_source_the_runtime_is_known_by_its_path(root):
    lines = sample("gin/release.log").replace("/usr/lib/go-1.19/src/", root).splitlines()
    text = "\n".join(line for line in lines if not line.startswith("\t"))
    assert summary(text) == [("panic", MESSAGE, ("/srv/app/main.go", 12, None), 2)]
