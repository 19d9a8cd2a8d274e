text: Fix the code or the test. Do not skip a test, or focus on one and leave the others out.
when:
  paths: "*.{py,js,jsx,mjs,ts,tsx,go,rs,java,kt}"
  adds:
    - '^\s*@(pytest\.mark\.(skip|xfail)|unittest\.skip)\b'
    - '^\s*(describe|it|test|test\.describe)\.(only|skip)\(\s*["''`]'
    - '^\s*(xit|xtest|xdescribe|fit|fdescribe)\(\s*["''`]'
    - '^func Test.*\{\s*t\.Skip(f|Now)?\('
    - '^\s*(#\[ignore\b|@Disabled\b)'
examples:
  match:
    - {path: tests/test_cart.py, new: "@pytest.mark.skip"}
    - {path: web/cart.test.ts, old: "it('adds', f)", new: "it.only('adds', f)"}
    - {path: cart_test.go, new: "func TestCart(t *testing.T) {\n  t.Skip()"}
    - {path: src/cart.rs, new: "#[ignore]"}
  skip:
    - {path: tests/test_cart.py, new: "@pytest.mark.skipif(WINDOWS, reason='No fork')"}
    - {path: web/cart.test.ts, new: "test.skip(isMobile, 'No hover')"}
    - {path: model.py, new: "fit(samples)"}
