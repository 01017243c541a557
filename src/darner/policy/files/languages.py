"""Which files are code, and in what language."""

from darner.policy.files.paths import extension_of

SCRIPT_EXTENSIONS = ("js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts")
SCRIPT_ENDINGS = tuple(f".{extension}" for extension in SCRIPT_EXTENSIONS)

# Languages that share their test runners count as one.
_EXTENSIONS = {
    "javascript": " ".join(SCRIPT_EXTENSIONS) + " vue svelte astro coffee",
    "python": "py pyx",
    "go": "go",
    "ruby": "rb rake",
    "java": "java kt kts scala groovy",
    "csharp": "cs fs vb",
    "c": "c h cc cpp cxx hpp m mm",
    "clojure": "clj cljs cljc",
    "crystal": "cr",
    "dart": "dart",
    "elixir": "ex exs",
    "elm": "elm",
    "erlang": "erl",
    "gherkin": "feature robot",
    "gleam": "gleam",
    "haskell": "hs",
    "julia": "jl",
    "lua": "lua",
    "nim": "nim",
    "ocaml": "ml",
    "perl": "pl pm t",
    "php": "php",
    "powershell": "ps1",
    "r": "r",
    "rust": "rs",
    "shell": "sh bash zsh bats",
    "solidity": "sol",
    "swift": "swift",
    "zig": "zig",
}
_LANGUAGES = {ending: name for name, endings in _EXTENSIONS.items() for ending in endings.split()}


def language_of(path: str) -> str | None:
    """None for data, documents and anything else that is not code."""
    return _LANGUAGES.get(extension_of(path))
