interface:
  display_name: "echolot"
  short_description: "Find out why an Android app is slow"
  default_prompt: "Use echolot to find out why this app is slow."
policy:
  products: ["CODEX"]
