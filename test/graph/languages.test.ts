import { projectOf } from './support';

// Each project has a second `total`, which only a graph that goes by names would take for the first.

test('TypeScript: calls are followed through a re-export, a renaming, a field, a result and JSX', async () => {
  const { callers, callees, imports } = projectOf({
    'cart.ts': `
      export class Base { save() {} }
      export class Cart extends Base { constructor() { super(); } total(): number { return 1; } }
      export default async function open(): Promise<Cart> { return new Cart(); }`,
    'order.ts': 'export class Order { total() {} }',
    'index.ts': `export * from './cart.js'; export { default as openCart } from './cart.js';`,
    'shop.tsx': `
      import { Cart as Basket, openCart } from './index';
      import type { Order } from './order';
      const Price = () => null;
      class Shop {
        constructor(private readonly basket: Basket, private order: Order) {}
        viaField() { return this.basket.total(); }
        other() { return this.order.total(); }
      }
      async function viaResult() { const one = await openCart(); one.save(); return <Price n={one.total()} />; }
      function shadowed(openCart: () => void) { openCart(); } // openCart()`,
  });
  expect(await callers('Cart.total')).toEqual(['shop.tsx:Shop.viaField', 'shop.tsx:viaResult']);
  expect(await callers('open')).toEqual(['shop.tsx:viaResult']);
  expect(await callees('viaResult')).toEqual([
    'cart.ts:Base.save',
    'cart.ts:Cart.total',
    'cart.ts:open',
    'shop.tsx:Price',
  ]);
  expect(await callees('open')).toEqual(['cart.ts:Cart.constructor']);
  expect(await imports('shop.tsx')).toEqual(['index.ts', 'order.ts']);
});

test('JavaScript: require, module.exports and import()', async () => {
  const { callers, imports } = projectOf({
    'cart.js': 'function total() {}\nmodule.exports = { total };',
    'order.js': 'exports.total = function () {};',
    'tax.js': 'module.exports = function tax() {};',
    'late.mjs': 'export function late() {}',
    'shop.js': `
      const { total } = require('./cart');
      const order = require('./order');
      const tax = require('./tax');
      function pay() { total(); tax(); }
      async function other() { order.total(); const { late } = await import('./late.mjs'); late(); }`,
  });
  expect(await callers('cart.js:total')).toEqual(['shop.js:pay']);
  expect(await callers('order.js:total')).toEqual(['shop.js:other']);
  expect(await callers('tax')).toEqual(['shop.js:pay']);
  expect(await callers('late')).toEqual(['shop.js:other']);
  expect(await imports('shop.js')).toEqual(['cart.js', 'order.js', 'tax.js', 'late.mjs']);
});

test('Python: packages, relative imports, annotations and self', async () => {
  const { callers, imports } = projectOf({
    'pyproject.toml': '',
    'src/shop/__init__.py': 'from .cart import Cart',
    'src/shop/cart.py': 'class Cart:\n  def total(self): pass\n  def pay(self): self.total()',
    'src/shop/order.py': 'def total(): pass',
    'tests/test_shop.py': [
      'import os, shop.order',
      'from shop import Cart',
      'def made(): Cart().total()',
      'def typed(one: "Cart"): one.total()',
      'def untyped(cart): cart.total()',
      'def other(): shop.order.total()',
    ].join('\n'),
  });
  expect(await callers('Cart.total')).toEqual([
    'src/shop/cart.py:Cart.pay',
    'tests/test_shop.py:made',
    'tests/test_shop.py:typed',
    'tests/test_shop.py:untyped?',
  ]);
  expect(await callers('shop.order.total')).toEqual(['tests/test_shop.py:other']);
  expect(await imports('test_shop.py')).toEqual(['src/shop/order.py', 'src/shop/__init__.py']);
});

test('Go: a package is its folder, and a call through an interface is a guess for each implementation', async () => {
  const { callers, imports } = projectOf({
    'go.mod': 'module example.com/shop\n',
    'cart/cart.go': 'package cart\ntype Cart struct{}\nfunc New() (*Cart, error) { return nil, nil }',
    'cart/total.go': 'package cart\nfunc (c *Cart) Total() int { return 1 }',
    'cart/cart_test.go': 'package cart\nfunc TestIt() { c := Cart{}; c.Total() }',
    'main.go': `package main
      import ("fmt"; "example.com/shop/cart")
      type Summer interface { Total() int }
      type Order struct{}
      func (o Order) Total() int { return 2 }
      func pay() { c, _ := cart.New(); fmt.Println(c.Total()) }
      func other(o Order) { o.Total() }
      func any(s Summer) { s.Total() }`,
  });
  expect(await callers('(*Cart).Total')).toEqual(['cart/cart_test.go:TestIt', 'main.go:pay', 'main.go:any?']);
  expect(await imports('main.go')).toEqual(['cart/cart.go', 'cart/total.go']);
});

test('Rust: modules, crates, impl blocks and calls inside macros', async () => {
  const { callers, imports } = projectOf({
    'core/Cargo.toml': '[package]\nname = "shop-core"',
    'core/src/lib.rs': 'pub mod cart;\npub use cart::Cart;',
    'core/src/cart.rs': `pub struct Cart;
      impl Cart { pub fn open() -> Result<Self, E> { todo!() } pub fn total(&self) -> u32 { 1 } }`,
    'app/src/order.rs': 'pub fn total() {}',
    'app/src/main.rs': `mod order;
      use shop_core::Cart;
      fn pay() { Cart::open()?.total(); }
      fn show(one: &Cart) { println!("total() {}", one.total()); }
      fn other() { crate::order::total(); }`,
  });
  expect(await callers('Cart::total')).toEqual(['app/src/main.rs:pay', 'app/src/main.rs:show']);
  expect(await callers('order::total')).toEqual(['app/src/main.rs:other']);
  expect(await imports('main.rs')).toEqual(['app/src/order.rs', 'core/src/cart.rs']);
});

test('Java: packages, static imports and overrides', async () => {
  const { callers, imports } = projectOf({
    'a/Cart.java': 'package shop.a; public class Cart { int total() { return 1; } static void open() {} }',
    'a/Gift.java': 'package shop.a; class Gift extends Cart { int total() { return super.total(); } }',
    'b/Order.java': 'package shop.b; class Order { int total() { return 2; } }',
    'b/Shop.java': `package shop.b;
      import shop.a.*;
      import static shop.a.Cart.open;
      class Shop { Cart one; void pay() { open(); one.total(); } void other() { new Order().total(); } }`,
  });
  expect(await callers('Cart#total')).toEqual(['a/Gift.java:Gift.total', 'b/Shop.java:Shop.pay']);
  expect(await callers('Gift.total')).toEqual(['b/Shop.java:Shop.pay?']);
  expect(await callers('open')).toEqual(['b/Shop.java:Shop.pay']);
  expect(await imports('Shop.java')).toEqual(['a/Cart.java']);
});

test('C: a call leads past the prototype, and a static function is its own file’s', async () => {
  const { callers, imports } = projectOf({
    'include/cart.h': 'int total(void);',
    'src/time.h': '',
    'src/cart.c': '#include "cart.h"\nint total(void) { return 1; }',
    'src/order.c': 'static int total(void) { return 2; }\nint other(void) { return total(); }',
    'src/shop.c': '#include <time.h>\n#include "cart.h"\nint pay(void) { return total(); }',
  });
  expect(await callers('cart.c:total')).toEqual(['src/shop.c:pay']);
  expect(await callers('order.c:total')).toEqual(['src/order.c:other']);
  expect(await imports('shop.c')).toEqual(['include/cart.h']);
});

test('C++: namespaces, methods outside their class, smart pointers and common macros', async () => {
  const { callers } = projectOf({
    'cart.h': `namespace shop {
      class SHOP_EXPORT Cart final : public Base { public: int total() LOCKS_EXCLUDED(mu); };
      struct Order { int total() { return 2; } }; }`,
    'cart.cc': '#include "cart.h"\nnamespace shop { int Cart::total() { return 1; } }',
    'shop.cc': `#include "cart.h"
      int pay(std::unique_ptr<shop::Cart> one) { return one->total(); }
      using namespace shop;
      int other(Order& one) { return one.total(); }
      TEST(Sums, AddsUp) { Cart one; one.total(); }`,
  });
  expect(await callers('shop::Cart::total')).toEqual(['shop.cc:pay', 'shop.cc:Sums.AddsUp']);
});

test('C#: namespaces, usings and properties', async () => {
  const { callers, imports } = projectOf({
    'Cart.cs': 'namespace Shop.Core;\npublic class Cart { public int Total() => 1; }',
    'Unused.cs': 'namespace Shop.Core;\npublic class Unused {}',
    'Shop.cs': `using Shop.Core;
      namespace Shop.Web {
        class Order { public int Total() => 2; }
        class Till {
          Cart Held { get; }
          int Pay() => Held?.Total();
          int Other() { var one = new Order(); return one.Total(); }
        }
      }`,
  });
  expect(await callers('Cart.Total')).toEqual(['Shop.cs:Till.Pay']);
  expect(await imports('Shop.cs')).toEqual(['Cart.cs']);
});

test('Ruby: requires, mixins, and calls with no parentheses', async () => {
  const { callers, imports } = projectOf({
    'lib/shop/sums.rb': 'module Sums\n  def total; end\nend',
    'lib/shop/cart.rb': `require_relative 'sums'
      class Cart
        include Sums
        def pay
          sum = total
          sum
        end
      end`,
    'bin/shop.rb': `require 'shop/cart'
      class Order
        def total; end
      end
      def made; Cart.new.total; end
      def other; Order.new.total; end`,
  });
  expect(await callers('Sums#total')).toEqual(['bin/shop.rb:made', 'lib/shop/cart.rb:Cart.pay']);
  expect(await imports('bin/shop.rb')).toEqual(['lib/shop/cart.rb']);
  expect(await imports('cart.rb')).toEqual(['lib/shop/sums.rb']);
});
