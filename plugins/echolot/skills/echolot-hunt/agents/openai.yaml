interface:
  display_name: "echolot hunt"
  short_description: "Follow a regression to the line of code"
  default_prompt: "Hunt this performance regression with echolot."
policy:
  products: ["CODEX"]
  allow_implicit_invocation: false
