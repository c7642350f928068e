//! The headings of each kind of document.

use expect_test::expect;

use crate::check;
use crate::samples::*;

#[test]
fn markdown() {
    check(
        MARKDOWN,
        expect![[r#"
        4-15 heading The run command
        12-12 heading Flags in The run command
        14-15 heading Setext in The run command
        17-17 heading 安装
    "#]],
    );
}

#[test]
fn mdx() {
    check(
        MDX,
        expect![[r#"
        3-9 heading Start
        7-9 heading Inside in Start
    "#]],
    );
}

#[test]
fn rst() {
    check(
        RST,
        expect![[r#"
        2-21 heading Title
        7-18 heading The run command in Title
        17-18 heading Deeper in The run command
        20-21 heading Next in Title
    "#]],
    );
}

#[test]
fn asciidoc() {
    check(
        ASCIIDOC,
        expect![[r#"
        1-12 heading Title
        4-10 heading First in Title
        10-10 heading Deeper in First
        12-12 heading Next in Title
    "#]],
    );
}
