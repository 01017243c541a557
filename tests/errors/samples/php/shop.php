<?php
class Cart {
    function share(int $people) {
        return intdiv(10, $people);
    }
}

function checkout() {
    try {
        (new Cart)->share(0);
    } catch (Error $cause) {
        throw new DomainException("checkout failed", 0, $cause);
    }
}

match ($argv[1]) {
    "crash" => (new Cart)->share(0),
    "argument" => (new Cart)->share("two"),
    "cause" => checkout(),
    "memory" => ini_set("memory_limit", "4M") . str_repeat("x", 1 << 24),
};
