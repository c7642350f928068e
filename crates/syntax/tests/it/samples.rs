//! One small file of each format, with its path.

pub const ALL: &[(&str, &str)] = &[
    RUST, TYPESCRIPT, TSX, JAVASCRIPT, JSX, PYTHON, GO, JAVA, C, CPP, C_SHARP, RUBY, PHP, KOTLIN,
    SWIFT, SHELL, MARKDOWN, MDX, RST, ASCIIDOC,
];

pub const RUST: (&str, &str) = (
    "a.rs",
    r#"use crate::{a::{self, B as C}, d::*};
pub use other::Passed;
mod elsewhere;
/// A pool.
#[derive(Debug)]
pub struct Pool<T>(T);
impl<'a, T> Drop for &'a inner::Pool<T> {
    type Item = T;
    fn drop(&mut self) { fn local() {} }
}
trait Run { fn run(&self); }
enum State { On }
const LIMIT: u8 = 1;
macro_rules! ready { () => { fn no() {} } }
cfg_rt! {
    use std::{fs, io};
    mod hidden;
    /// Spawns.
    #[track_caller]
    pub(crate) const unsafe fn spawn<F>(f: F) -> [u8; 2] {
        f()
    }
    impl<T: Into<Vec<u8>>> Run for Task<T> where T: Send { async fn run(&self) {} }
    cfg_net! { pub struct Socket; }
    #[test] fn in_macro() {}
}
lazy_static! { static ref TABLE: u8 = 1; }
#[cfg(not(test))]
fn real() {}
#[cfg(test)]
mod tests {
    fn helper() {}
}
#[tokio::test(flavor = "x")]
// Why.
async fn runs() {}
"#,
);

pub const TYPESCRIPT: (&str, &str) = (
    "a.ts",
    r#"import type { A } from './a.js';
import b = require('b');
export * from "../c";
export { A };
export const LIMIT = 3, parse = async <T>(x: T) => x;
export function over(a: string): void;
export function over(a: unknown) {
  const local = 1;
  function dispatch() {}
}
@sealed
export abstract class Store<T> {
  size = 0;
  onChange = () => {};
  @log
  get(key: string) {}
  abstract put(): void;
}
export interface Api { call(): void; name: string }
type Id = string;
enum Color { Red }
namespace Util { export const help = () => {}; }
declare module 'x' { function y(): void; }
export const api = { list() {}, add: () => {}, n: 1 } as const;
"#,
);

pub const TSX: (&str, &str) = (
    "a.tsx",
    r"export default function Page() {
  const onClick = () => import('./lazy');
  return <a onClick={onClick}>x</a>;
}
export const Row = ({ a }: Props) => <b>{a}</b>;
",
);

pub const JAVASCRIPT: (&str, &str) = (
    "a.js",
    r#"const fs = require('fs'); // require('not')
function Axios() {}
Axios.prototype.request = function () {};
app.use = function use() {};
module.exports.merge = (a) => a;
exports.LIMIT = 5;
exports.Axios = Axios;
module.exports = { start() {} };
(function () { function wrapped() {} })();
describe('Axios', () => {
  const local = 1;
  it('sends a request', async () => { expect(1); });
  test.each([1])("takes %s", () => {});
  describe.skip(`inner`, function () { it('nests', () => {}); });
});
/a/.test('no');
"#,
);

pub const JSX: (&str, &str) = (
    "a.jsx",
    r"class View extends Base { handle = () => {}; render() { return <p />; } }
",
);

pub const PYTHON: (&str, &str) = (
    "a.py",
    r#"import os.path, json as j
from . import sibling
from ..core.app import Flask as F
from x import *
LIMIT = 3
__all__ = []
type Pair[T] = tuple[T, T]
@register
class App(Base):
    MODE = 1
    name = "a"
    # Runs.
    @property
    async def run(self):
        from lazy import thing
        def local(): pass
@t.overload
def get(a: int): ...
def get(a): pass
if WINDOWS:
    def 打开(): pass
"#,
);

pub const GO: (&str, &str) = (
    "a.go",
    r#"package a
import (
	"fmt"
	s "example.com/m/store"
)
const A, B = 1, 2
var (
	ErrGone = fmt.Errorf("gone")
	_ Reader = nil
)
type Pool[T any] struct{ n int }
type Reader interface { Read() error }
type Id = string
// Get gets.
func (p *Pool[T]) Get() {
}
func New() {}
"#,
);

pub const JAVA: (&str, &str) = (
    "A.java",
    r"package a;
import a.b.Store;
import static a.b.Util.*;
/** Doc. */
@Service
public class Shop {
    static final int LIMIT = 1;
    int count;
    Shop() {}
    @Override
    public void buy() {}
    enum Size { S; int cm() { return 1; } }
}
interface Till { void open(); }
record Item(int id) {}
",
);

pub const C: (&str, &str) = (
    "a.c",
    r#"#include "a.h"
#include <stdio.h>
#ifndef GUARD
#define GUARD
#define LIMIT 3
#define MAX(a, b) a
#endif
static int add(int a);
int elsewhere(void);
int (*callback)(int);
typedef struct node { int n; } node;
typedef struct { int x; } point;
enum color { RED };
static const int SIZE = 1;
static int add(int a) {
    return a;
}
char **names(void) { return 0; }
"#,
);

pub const CPP: (&str, &str) = (
    "a.cpp",
    r#"namespace net {
template <typename T>
class Socket {
 public:
  ~Socket();
  void open();
  int size() const { return 1; }
};
template <typename T>
void Socket<T>::open() {}
const Id &net::Pool::get() {}
using Id = int;
}
extern "C" { void plain() {} }
TEST(SocketTest, Opens) {}
"#,
);

pub const C_SHARP: (&str, &str) = (
    "A.cs",
    r"using System.Text;
using J = Shop.Json;
namespace Shop.Core {
    /// <summary>A cart.</summary>
    [Serializable]
    public class Cart {
        const int Limit = 1;
        int count;
        public int Total { get; set; }
#if DEBUG
        public void Add() {}
#else
        public void Drop() {}
#endif
    }
    interface ITill { void Open(); }
    struct Point {}
    enum Size { S }
    record Item(int Id);
}
",
);

pub const RUBY: (&str, &str) = (
    "a.rb",
    r"require 'shop/cart'
require_relative 'till'
module Shop
  LIMIT = 3
  class Core::Cart < Base
    # Adds.
    def add(item)
    end
    def self.build; end
    class << self
      def all; end
    end
    private def check; end
  end
end
RSpec.describe Cart do
  it 'adds' do
  end
end
",
);

pub const PHP: (&str, &str) = (
    "a.php",
    r"<?php
namespace App\Shop;
use App\Models\{User, Order as O};
require_once __DIR__ . '/boot.php';
#[Entity]
class Cart {
    const LIMIT = 1;
    public function add() {}
}
interface Till { function open(); }
trait Logs {}
enum Size { case S; }
function helper() {}
",
);

pub const KOTLIN: (&str, &str) = (
    "a.kt",
    r"package a
import a.b.Store
import a.c.*
const val LIMIT = 1
typealias Id = String
data class Cart(val id: Id) {
    val size = 1
    fun add() {}
    companion object {
        fun build() {}
    }
}
interface Till {
    fun open()
}
enum class Size { S }
object Registry
fun String.shout() = this
",
);

pub const SWIFT: (&str, &str) = (
    "a.swift",
    r"import Foundation
@testable import Shop
let limit = 1
typealias Id = String
struct Cart {
    var items = 0
    var total: Int { 1 }
    init() {}
    func add() {}
}
extension Cart {
    func drop() {}
}
protocol Till { func open() }
enum Size { case small }
class Shop {}
func helper() {}
",
);

pub const SHELL: (&str, &str) = (
    "a.sh",
    r#"source ./lib.sh
. "$(dirname "$0")/more.sh"
readonly LIMIT=3
count=1
# Builds.
build() {
  echo {😀}
}
function 清理 { :; }
"#,
);

pub const MARKDOWN: (&str, &str) = (
    "a.md",
    r"---
title: no heading
---
# The `run` command

Text.

```sh
# no heading
```

## [Flags](x.md) {#flags}

Setext
------

# 安装
",
);

pub const MDX: (&str, &str) = (
    "a.mdx",
    r"import Tabs from './tabs'

# Start

<Tabs>

## Inside

</Tabs>
",
);

pub const RST: (&str, &str) = (
    "a.rst",
    r"=====
Title
=====

.. _label:

The ``run`` command
-------------------

Text::

    Code
    ----

----

Deeper
~~~~~~

Next
----
",
);

pub const ASCIIDOC: (&str, &str) = (
    "a.adoc",
    r"= Title

[#id]
== First

----
== no heading
----

=== Deeper

== Next
",
);
