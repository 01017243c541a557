from darner.proof.folding import fold_library_frames


def test_python_keeps_its_own_frames_and_the_innermost_of_a_library():
    library = [f'  File "/env/lib/f{n}.py", line 1, in f\n    go()\n    ^^\n' for n in range(4)]
    own = '  File "/work/cart.py", line 2, in total\n    return 1\n'
    folded = fold_library_frames("".join([own, *library, "KeyError: 'a'\n"]))
    assert folded == f"{own}  [3 library frames]\n{library[3]}KeyError: 'a'\n"


def test_node_keeps_its_own_frames_and_the_innermost_of_a_library():
    library = [f"    at f (/work/node_modules/x/{n}.js:1:1)\n" for n in range(3)]
    own = "    at total (/work/cart.js:2:1)\n"
    folded = fold_library_frames("".join(["Error: a\n", *library, own, library[0]]))
    assert folded == f"Error: a\n{library[0]}  [2 library frames]\n{own}{library[0]}"
