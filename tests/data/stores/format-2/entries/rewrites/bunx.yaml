from: npx
to: bunx
mode: apply
