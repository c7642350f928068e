//! Which tests are tied to which sources, in the layouts that each language's projects use.

use proptest::{prelude::*, test_runner::RngSeed};

use flowsmith_protocol::is_test_path;

use super::*;

/// Each line is `+` or `-` for whether the tie holds, a source, a test, and perhaps an import.
fn check(tie: TestTie, table: &str) {
    for line in table.lines().filter(|line| !line.trim().is_empty()) {
        let words: Vec<_> = line.trim().splitn(4, ' ').collect();
        let imports: Vec<_> = words[3..].iter().map(|import| import.to_string()).collect();
        assert_eq!(ties(words[1], words[2], &imports).contains(&tie), words[0] == "+", "{line}");
    }
}

#[test]
fn knows_the_tests_of_each_language() {
    let tests = "tests/a.rs a.test.TSX a.spec.js test_a.py a_test.go ATest.java test_a.c a_unittest.cc \
        Shop.Tests/A.cs ATests.cs a_spec.rb ATest.php src/androidTest/A.kt ATests.swift a_test.sh a.bats";
    tests.split(' ').for_each(|path| assert!(is_test_path(path), "{path}"));
    let others =
        "latest.c Contest.cs contests/a.py testing.md attest.sh src/test_code.ts PodSpec.kt";
    others.split(' ').for_each(|path| assert!(!is_test_path(path), "{path}"));
}

#[test]
fn ties_by_name() {
    check(
        TestTie::Named,
        "+ src/flask/app.py tests/test_app.py
         + src/flask/json/__init__.py tests/test_json.py
         + src/user-store.ts src/__tests__/UserStore.test.tsx
         + src/cart/index.ts src/cart/index.test.ts
         + src/cart/index.ts src/cart/cart.test.ts
         + src/sync/mutex.rs tests/sync_mutex.rs
         + src/cart.rs src/cart/tests.rs
         + pkg/cart.go pkg/cart_test.go
         + src/main/java/a/Cart.java src/test/java/a/CartTest.kt
         + Shop/Cart.cs Shop.Tests/CartTests.cs
         + Sources/Shop/Cart.swift Tests/ShopTests/CartTests.swift
         + lib/购物车.rb spec/购物车_spec.rb
         - lib/购物车.rb spec/订单_spec.rb
         - other/cart.go pkg/cart_test.go
         - packages/a/src/util.ts packages/b/test/util.test.ts
         - src/other/index.ts src/cart/index.test.ts
         - src/app.js tests/test_app.py",
    );
}

#[test]
fn ties_by_imports() {
    check(
        TestTie::Imports,
        r#"+ lib/core/axios.ts test/unit/a.js ../../lib/core/axios.js
         + lib/index.js lib/test/a.js ..
         + lib/index.js test/a.js ../lib/index
         + src/user.service.ts test/a.ts @/user.service
         + packages/cart/src/index.ts e2e/a.ts @shop/cart
         - lib/axios.js test/a.js ../../lib/axios
         - lib/axios.js test/a.js ./axios
         - src/path.js test/a.js path
         + src/flask/app.py tests/a.py flask.app.Flask
         + src/flask/__init__.py tests/a.py flask.Flask
         + shop/cart.py shop/tests/a.py ..cart.add
         - src/flask/json/__init__.py tests/a.py json
         - shop/cart.py tests/a.py ....cart
         + src/routing/mod.rs src/tests/a.rs crate::routing::Router
         + src/sync/mutex.rs tests/a.rs tokio::sync::Mutex
         + crates/git/src/lib.rs crates/git/tests/a.rs shop_git::Repo
         + src/cart.rs src/cart/tests.rs super
         + src/till.rs src/cart/tests.rs super::super::till::open
         - src/sync/mod.rs tests/a.rs std::sync::Arc
         - crates/a/src/cart.rs crates/b/src/tests.rs crate::cart
         + pkg/store/disk.go cmd/a_test.go example.com/m/pkg/store
         - http/a.go a_test.go net/http
         - errors/a.go a_test.go errors
         + src/main/java/a/b/Cart.java src/test/java/T.java a.b.Cart.LIMIT
         + src/main/kotlin/a/b/Cart.kt src/test/kotlin/T.kt a.b.*
         - src/main/java/a/b/Cart.java src/test/java/T.java a.c.Cart
         + src/net/socket.c tests/a.c net/socket.h
         + src/Shop.Core/Cart.cs tests/T.cs Shop.Core
         + lib/shop/cart.rb spec/a.rb shop/cart
         - lib/shop/json.rb spec/a.rb json
         + app/Models/User.php tests/T.php App\Models\User
         + boot.php tests/T.php ./../boot.php
         + lib/x.sh tests/a.sh $(dirname "$0")/../lib/x.sh
         + lib/x.sh tests/a.sh $ROOT/lib/x.sh
         + x.sh tests/a.sh x.sh
         - lib/y.sh tests/a.sh lib/x.sh"#,
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn an_import_of_another_name_ties_nothing(
        folder in "((src|lib|b)/){0,3}",
        extension in "rs|ts|py|java|c|rb|php|sh",
        import in r"(\.|/|::|@|\$|\\|super|crate|字){0,8}",
    ) {
        let (source, test) = (format!("{folder}cart.{extension}"), format!("tests/a.{extension}"));
        prop_assert_eq!(ties(&source, &test, &[import]), []);
    }
}
