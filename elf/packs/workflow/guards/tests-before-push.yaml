# Narrow `changed` to what your tests cover, and `passed` to your own test command.
text: The tests must pass on the present code before a push.
when:
  command: git push
  unless_flags: [--delete, -d, --dry-run, -n]
  changed: "*.{py,js,jsx,mjs,ts,tsx,go,rs,rb,java,kt,cs}"
unless:
  passed:
    - pytest
    - npm test
    - pnpm test
    - yarn test
    - bun test
    - bun run test
    - vitest
    - jest
    - go test
    - cargo test
    - cargo nextest run
    - rspec
    - mvn test
    - gradlew test
    - dotnet test
    - make test
examples:
  match:
    - {history: [edit: src/cart.py], command: git push}
    - {history: [edit: src/cart.py, pass: pytest, edit: src/cart.py], command: git push}
  skip:
    - {history: [edit: src/cart.py, pass: pytest], command: git push}
    - {history: [edit: src/cart.ts], command: npm test && git push}
    - {history: [edit: README.md], command: git push}
