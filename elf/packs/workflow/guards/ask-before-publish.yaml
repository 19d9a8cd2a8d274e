text: A person approves each publication, since a release cannot be taken back.
when:
  command:
    - npm publish
    - pnpm publish
    - yarn publish
    - yarn npm publish
    - bun publish
    - uv publish
    - poetry publish
    - twine upload
    - cargo publish
    - gem push
    - gh release create
  unless_flags: [--dry-run, --help]
action: ask
examples:
  match: [npm publish, python -m twine upload dist/cart.whl]
  skip: [npm publish --dry-run, npm pack]
