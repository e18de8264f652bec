interface:
  display_name: "echolot setup"
  short_description: "Write echolot.yml from a real trace"
  default_prompt: "Set echolot up for this project."
policy:
  products: ["CODEX"]
  allow_implicit_invocation: false
