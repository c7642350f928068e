//! Definitions, outlines, the code map and the tests that cover something.

use flowsmith_protocol::TestTie::{Imports, Inline, Mentions, Named};

use crate::Tree;

fn shop() -> Tree {
    Tree::with(&[
        (
            "shop/cart.py",
            "class Cart:\n    def total(self):\n        return 0\n\ndef empty_cart():\n    pass\n",
        ),
        (
            "shop/order.py",
            "class Order:\n    def total(self):\n        return 1\n\ndef cart():\n    pass\n",
        ),
        (
            "tests/test_cart.py",
            "from shop.cart import Cart\n\ndef test_sum():\n    Cart().total()\n\ndef test_other():\n    pass\n",
        ),
        ("tests/test_flow.py", "import shop\n\ndef test_reset():\n    shop.empty_cart()\n"),
        ("tests/test_misc.py", "def test_words():\n    'the cart is empty'\n"),
        (
            "tax.rs",
            "pub fn rate() {}\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn is_flat() {\n        super::rate();\n    }\n}\n",
        ),
        (".env", "A=1"),
    ])
}

#[test]
fn a_name_is_found_exactly_first_and_with_its_parent() {
    let tree = shop();
    let folder = tree.open("kept");
    let define = |name| {
        Vec::from_iter(
            folder
                .define(name)
                .unwrap()
                .iter()
                .map(|it| format!("{}:{} {}", it.path, it.start_line, it.text)),
        )
    };
    assert_eq!(define("Cart"), ["shop/cart.py:1 class Cart:"]);
    assert_eq!(define("emptyCart()"), ["shop/cart.py:5 def empty_cart():"]);
    assert_eq!(define("total").len(), 2);
    assert_eq!(define("Order.total"), ["shop/order.py:2 def total(self):"]);
    assert_eq!(define("tax::rate"), ["tax.rs:1 pub fn rate() {}"]);
    assert_eq!(define("missing"), [""; 0]);
}

#[test]
fn an_outline_is_given_or_the_reason_why_not() {
    let tree = shop();
    let folder = tree.open("kept");
    let names = folder.outline("shop/cart.py").unwrap().into_iter().map(|it| it.name);
    assert_eq!(Vec::from_iter(names), ["Cart", "total", "empty_cart"]);
    for (path, why) in [
        (".env", "may hold secrets"),
        ("shop", "is a folder"),
        ("x.py", "does not exist"),
        ("..", "is outside"),
    ] {
        assert!(folder.outline(path).unwrap_err().to_string().contains(why), "{path}");
    }
}

#[test]
fn tests_are_tied_to_a_file_or_a_symbol() {
    let tree = shop();
    let folder = tree.open("kept");
    let tests = |target| {
        Vec::from_iter(
            folder
                .covering_tests(target)
                .unwrap()
                .into_iter()
                .map(|it| (it.path, it.names.join(" "), it.ties)),
        )
    };
    let cart = ("tests/test_cart.py".into(), "test_sum".into(), vec![Named, Imports, Mentions]);
    let flow = ("tests/test_flow.py".into(), "test_reset".into(), vec![Mentions]);
    assert_eq!(tests("shop/cart.py"), [cart.clone(), flow.clone()]);
    assert_eq!(tests("Cart"), [cart]);
    assert_eq!(tests("empty_cart"), [flow]);
    assert_eq!(tests("rate"), [("tax.rs".into(), "is_flat".into(), vec![Inline, Mentions])]);
    assert_eq!(tests("shop/order.py"), []);
    assert!(
        folder.covering_tests("missing").unwrap_err().to_string().contains("nothing defines it")
    );
}

#[test]
fn a_small_budget_drops_tests_from_the_map_before_sources() {
    let tree = shop();
    let map = tree.open("kept").map(None, 22).unwrap();
    let lines = map.files.iter().map(|file| format!("{}: {}", file.path, file.symbols.join(" ")));
    assert_eq!(
        Vec::from_iter(lines),
        ["shop/cart.py: Cart empty_cart", "shop/order.py: Order cart", "tax.rs: rate"]
    );
    assert_eq!(map.omitted, 3);
}
