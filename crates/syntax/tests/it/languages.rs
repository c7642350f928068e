//! The symbols and imports of each language.

use expect_test::expect;
use flowsmith_syntax::{is_code, is_doc, read};

use crate::check;
use crate::samples::*;

#[test]
fn rust() {
    check(
        RUST,
        expect![[r#"
        6-6 struct Pool
        9-9 method drop in Pool
        11-11 interface Run
        11-11 method run in Run
        12-12 enum State
        13-13 constant LIMIT
        14-14 macro ready
        20-22 function spawn
        23-23 method run in Task
        24-24 struct Socket
        25-25 function in_macro (test)
        27-27 constant TABLE
        29-29 function real
        31-33 module tests (test)
        32-32 function helper in tests (test)
        36-36 function runs (test)
        imports crate::a crate::a::B crate::d other::Passed std::fs std::io
    "#]],
    );
}

#[test]
fn typescript() {
    check(
        TYPESCRIPT,
        expect![[r#"
        5-5 constant LIMIT
        5-5 function parse
        7-10 function over
        9-9 function dispatch in over
        12-18 class Store
        14-14 method onChange in Store
        16-16 method get in Store
        17-17 method put in Store
        19-19 interface Api
        19-19 method call in Api
        20-20 type Id
        21-21 enum Color
        22-22 module Util
        22-22 function help in Util
        23-23 module x
        23-23 function y in x
        24-24 constant api
        24-24 method list in api
        24-24 method add in api
        imports ./a.js b ../c
    "#]],
    );
}

#[test]
fn tsx() {
    check(
        TSX,
        expect![[r#"
        1-4 function Page
        2-2 function onClick in Page
        5-5 function Row
        imports ./lazy
    "#]],
    );
}

#[test]
fn javascript() {
    check(
        JAVASCRIPT,
        expect![[r#"
        2-2 function Axios
        3-3 method request in Axios
        4-4 method use in app
        5-5 function merge
        6-6 constant LIMIT
        8-8 method start
        9-9 function wrapped
        10-15 function Axios (test)
        12-12 function sends a request in Axios (test)
        13-13 function takes %s in Axios (test)
        14-14 function inner in Axios (test)
        14-14 function nests in inner (test)
        imports fs
    "#]],
    );
}

#[test]
fn jsx() {
    check(
        JSX,
        expect![[r#"
        1-1 class View
        1-1 method handle in View
        1-1 method render in View
    "#]],
    );
}

#[test]
fn python() {
    check(
        PYTHON,
        expect![[r#"
        5-5 constant LIMIT
        7-7 type Pair
        9-16 class App
        10-10 constant MODE in App
        14-16 method run in App
        19-19 function get
        21-21 function 打开
        imports os.path json .sibling ..core.app.Flask x lazy.thing
    "#]],
    );
}

#[test]
fn go() {
    check(
        GO,
        expect![[r#"
        6-6 constant A
        6-6 constant B
        8-8 constant ErrGone
        11-11 struct Pool
        12-12 interface Reader
        12-12 method Read in Reader
        13-13 type Id
        15-16 method Get in Pool
        17-17 function New
        imports fmt example.com/m/store
    "#]],
    );
}

#[test]
fn java() {
    check(
        JAVA,
        expect![[r#"
        6-13 class Shop
        7-7 constant LIMIT in Shop
        9-9 method Shop in Shop
        11-11 method buy in Shop
        12-12 enum Size in Shop
        12-12 method cm in Size
        14-14 interface Till
        14-14 method open in Till
        15-15 class Item
        imports a.b.Store a.b.Util.*
    "#]],
    );
}

#[test]
fn c() {
    check(
        C,
        expect![[r#"
        5-5 macro LIMIT
        6-6 macro MAX
        9-9 function elsewhere
        11-11 struct node
        12-12 type point
        13-13 enum color
        14-14 constant SIZE
        15-17 function add
        18-18 function names
        imports a.h stdio.h
    "#]],
    );
}

#[test]
fn cpp() {
    check(
        CPP,
        expect![[r#"
        1-13 module net
        3-8 class Socket in net
        5-5 method ~Socket in Socket
        7-7 method size in Socket
        10-10 method open in Socket
        11-11 method get in Pool
        12-12 type Id in net
        14-14 function plain
        15-15 method Opens in SocketTest (test)
    "#]],
    );
}

#[test]
fn c_sharp() {
    // `Drop` is in an `#else`, which the grammar does not parse.
    check(
        C_SHARP,
        expect![[r#"
        3-20 module Shop.Core
        6-15 class Cart in Shop.Core
        7-7 constant Limit in Cart
        9-9 method Total in Cart
        11-11 method Add in Cart
        16-16 interface ITill in Shop.Core
        16-16 method Open in ITill
        17-17 struct Point in Shop.Core
        18-18 enum Size in Shop.Core
        19-19 class Item in Shop.Core
        imports System.Text Shop.Json
    "#]],
    );
}

#[test]
fn ruby() {
    check(
        RUBY,
        expect![[r#"
        3-15 module Shop
        4-4 constant LIMIT in Shop
        5-14 class Cart in Core
        7-8 method add in Cart
        9-9 method build in Cart
        11-11 method all in Cart
        13-13 method check in Cart
        16-19 function Cart (test)
        17-18 function adds in Cart (test)
        imports shop/cart ./till
    "#]],
    );
}

#[test]
fn php() {
    check(
        PHP,
        expect![[r#"
        2-2 module App\Shop
        6-9 class Cart
        7-7 constant LIMIT in Cart
        8-8 method add in Cart
        10-10 interface Till
        10-10 method open in Till
        11-11 interface Logs
        12-12 enum Size
        13-13 function helper
        imports App\Models\User App\Models\Order ./boot.php
    "#]],
    );
}

#[test]
fn kotlin() {
    check(
        KOTLIN,
        expect![[r#"
        4-4 constant LIMIT
        5-5 type Id
        6-12 class Cart
        8-8 method add in Cart
        10-10 method build in Cart
        13-15 interface Till
        14-14 method open in Till
        16-16 enum Size
        17-17 class Registry
        18-18 function shout
        imports a.b.Store a.c.*
    "#]],
    );
}

#[test]
fn swift() {
    check(
        SWIFT,
        expect![[r#"
        3-3 constant limit
        4-4 type Id
        5-10 struct Cart
        7-7 method total in Cart
        8-8 method init in Cart
        9-9 method add in Cart
        12-12 method drop in Cart
        14-14 interface Till
        14-14 method open in Till
        15-15 enum Size
        16-16 class Shop
        17-17 function helper
        imports Foundation Shop
    "#]],
    );
}

#[test]
fn shell() {
    check(
        SHELL,
        expect![[r#"
        3-3 constant LIMIT
        6-8 function build
        9-9 function 清理
        imports ./lib.sh $(dirname "$0")/more.sh
    "#]],
    );
}

#[test]
fn a_shebang_chooses_the_language_of_a_file_with_no_extension() {
    for text in [
        "#!/bin/sh\ngo() { :; }",
        "\u{feff}#!/usr/bin/env -S python3.12 -u\r\ndef go(): pass",
        "#!/usr/bin/env node\nfunction go() {}",
        "#! /usr/bin/ruby\ndef go; end",
    ] {
        assert_eq!(read("bin/tool", text).symbols[0].name, "go", "{text}");
    }
}

#[test]
fn definitions_around_a_syntax_error_are_found() {
    check(
        ("a.py", "def a(): pass\nx = = )\ndef b(): pass\n"),
        expect![[r#"
        1-1 function a
        3-3 function b
    "#]],
    );
}

#[test]
fn tells_code_and_documents_by_name() {
    for (path, code, doc) in [
        ("src/Main.RS", true, false),
        ("Rakefile", true, false),
        ("a.md/文档 一.MD", false, true),
        ("README", false, true),
        ("notes.txt", false, true),
        ("CMakeLists.txt", false, false),
        ("requirements-dev.txt", false, false),
        ("a.rs/data.json", false, false),
    ] {
        assert_eq!((is_code(path), is_doc(path)), (code, doc), "{path}");
    }
}
