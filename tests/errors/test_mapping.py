import pytest

from darner.errors.mapping import map_error
from darner.records.event import Event, Frame, Raised
from darner.records.tree import MemoryTree

CART = "import tax\n\ndef total(cart):\n    return cart['price']\n"
SCRIPT = "// cart\nfunction total(cart) {\n  return cart.price;\n}\n"


def frame(file, **fields):
    return Frame(file, **{"line": 4, "function": "total", "code": "return cart['price']", **fields})


def script_frame(file, **fields):
    return frame(file, **{"line": 3, "code": None, **fields})


def mapped(files, *frames):
    found = map_error(Event((Raised("KeyError", "", frames),)), MemoryTree(files))
    return found and found.culprit


@pytest.mark.parametrize(
    "file",
    [
        "/srv/releases/7/shop/cart.py",
        "C:\\Apps\\My Shop\\shop\\cart.py",
        "./shop/cart.py",
        "/opt/venv/lib/python3.11/site-packages/shop/cart.py",
    ],
)
def test_a_frame_maps_whatever_its_prefix(file):
    files = {"api/src/shop/cart.py": CART, "tests/cart.py": CART}
    found = mapped(files, frame(file, in_app=False))
    assert (found.path, found.line, found.verified, found.rivals) == (
        "api/src/shop/cart.py",
        4,
        True,
        (),
    )


@pytest.mark.parametrize(
    "file",
    [
        "file:///srv/my%20shop/src/cart.js",
        "https://shop.test/src/cart.js?t=17",
        "webpack://shop/./src/cart.js",
        "webpack:///./src/cart.js?ab12",
        "webpack://_N_E/./src/cart.js",
        "webpack-internal:///(rsc)/./src/cart.js",
        "turbopack:///[project]/src/cart.js",
        "app:///src/cart.js",
        "/app/node_modules/@shop/web/src/cart.js",
    ],
)
def test_urls_and_the_repositorys_own_npm_package_map(file):
    files = {"web/src/cart.js": SCRIPT, "web/package.json": '{"name": "@shop/web"}'}
    assert mapped(files, script_frame(file)).path == "web/src/cart.js"


@pytest.mark.parametrize(
    ("path", "file"),
    [
        ("shop/utils.py", "/venv/lib/python3.11/site-packages/requests/utils.py"),
        ("shop/requests/utils.py", "/venv/lib/python3.11/site-packages/requests/utils.py"),
        ("json/decoder.py", "/usr/lib/python3.11/json/decoder.py"),
        ("csv.py", "C:\\Python311\\Lib\\csv.py"),
        ("index.js", "/app/node_modules/router/index.js"),
        ("node_modules/router/index.js", "/app/node_modules/router/index.js"),
        ("server.go", "/usr/local/go/src/net/http/server.go"),
    ],
)
def test_a_librarys_frame_does_not_map_to_a_namesake(path, file):
    files = {path: CART, "shop/__init__.py": "", "package.json": '{"name": "shop"}'}
    assert mapped(files, frame(file)) is None


def test_a_namesake_without_the_frames_line_does_not_map():
    stranger = frame("/srv/main.py", function="main", code="serve(port=80)")
    assert mapped({"main.py": "def main():\n    pass\n" * 3}, stranger) is None


def test_a_line_that_moved_is_followed_into_its_own_function():
    source = "\n\ndef count(cart):\n    return cart['price']\n" + CART
    found = mapped({"cart.py": source}, frame("/app/cart.py"))
    assert (found.line, found.verified) == (8, True)


def test_context_lines_choose_among_equal_lines():
    source = CART + "    log('second')\n    return cart['price']\n"
    assert mapped({"cart.py": source}, frame("/app/cart.py", before=("  log('second')",))).line == 6


def test_a_line_that_changed_maps_unverified_and_not_to_a_sibling_that_has_it():
    files = {
        "orders/views.py": CART.replace("['price']", ".get('price')"),
        "reviews/views.py": CART,
    }
    found = mapped(files, frame("/app/orders/views.py"))
    assert (found.path, found.line, found.verified) == ("orders/views.py", 4, False)


def test_a_changed_line_is_followed_by_its_neighbours():
    changed = frame("/app/main.py", code="return 1", before=("import tax", "", "def total(cart):"))
    found = mapped({"main.py": "# new\n" + CART}, changed)
    assert (found.line, found.verified) == (5, False)


def test_the_context_line_chooses_among_services():
    files = {"api/main.py": "def total(cart):\n    return 0\n", "worker/main.py": CART}
    assert mapped(files, frame("/app/main.py")).path == "worker/main.py"


def test_a_tie_names_its_rivals_until_another_frame_settles_it():
    files = {"api/cart.py": CART, "worker/cart.py": CART, "worker/jobs.py": "run()\n"}
    assert mapped(files, frame("/app/cart.py")).rivals == ("worker/cart.py",)
    found = mapped(files, Frame("/app/jobs.py", 1, code="run()"), frame("/app/cart.py"))
    assert (found.path, found.rivals) == ("worker/cart.py", ())


def test_one_of_thousands_of_namesakes_is_found():
    files = {f"service{n}/main.py": "pass\n" for n in range(3000)} | {"service999/main.py": CART}
    assert mapped(files, frame("/app/main.py")).path == "service999/main.py"


def test_compiled_javascript_maps_to_its_function_in_the_source():
    found = mapped({"src/cart.ts": SCRIPT}, script_frame("/app/dist/cart.js", line=17))
    assert (found.path, found.line, found.verified) == ("src/cart.ts", 2, False)


def test_a_tracked_build_wins_over_its_source():
    files = {"src/cart.ts": SCRIPT, "dist/cart.js": SCRIPT}
    assert mapped(files, script_frame("/app/dist/cart.js")).path == "dist/cart.js"


def test_a_java_frame_maps_by_its_package():
    files = {f"src/main/java/com/{name}/Cart.java": "int total() {}" for name in ("a", "b")}
    found = mapped(files, Frame("Cart.java", 1, "total", module="com.b.Cart"))
    assert found.path == "src/main/java/com/b/Cart.java"


def test_the_culprit_is_in_the_last_link_that_has_a_frame_of_the_repository():
    cause = Raised("KeyError", "", (frame("/app/cart.py"),))
    wrapper = Raised("Retry", "", (frame("/venv/site-packages/retry/run.py"),))
    found = map_error(Event((cause, wrapper)), MemoryTree({"cart.py": CART}))
    assert (found.raised, found.frames) == (cause, ((found.culprit,), (None,)))


def test_a_path_maps_only_when_one_file_fits():
    tree = MemoryTree({"a/shop/cart.py": "", "b/shop/cart.py": "", "a/shop/tax.py": ""})

    def bare(file):
        return map_error(Event((Raised("KeyError", "", (Frame(file),)),)), tree).culprit

    assert (bare("/app/shop/tax.py").path, bare("/app/shop/tax.py").rivals) == ("a/shop/tax.py", ())
    assert bare("/app/shop/cart.py").rivals
