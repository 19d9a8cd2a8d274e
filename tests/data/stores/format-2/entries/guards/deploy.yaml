text: Deploys go through CI.
when:
  command: fly deploy
instead: gh workflow run deploy.yml
