site_name: scout-env
site_dir: build/site
use_directory_urls: false  # So that it also opens from disk.
hooks: [docs/hooks.py]
watch: [src, README.md, CONTRIBUTING.md]
exclude_docs: |
  *.py
  __pycache__/

# Web fonts and `repo_url` would each make a reader's browser call another host.
theme:
  name: material
  font: false
  # With no right-hand column, a line of 100 characters fits in a code block.
  features: [content.code.copy, navigation.footer, navigation.sections, toc.integrate]

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true, toc_depth: 3}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_section_style: list
            filters: ["!^_"]
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_root_heading: true
            show_root_full_path: false
            show_signature_annotations: true
            show_source: false
            show_symbol_type_heading: true
            line_length: 80

nav:
  - Home: index.md
  - Tutorial: tutorial.md
  - How-to guides:
      - Run an agent: runs.md
      - Evaluate a model: models.md
      - Give a model your own tools: tools.md
      - Score and compare runs: reports.md
      - Teach an open model: teaching.md
      - Train a policy: rl.md
      - Learn where to look: views.md
      - Wrap the env: wrappers.md
      - Choose scenes: scenes.md
      - Train with real furniture: furniture.md
      - Import your own scenes: importing.md
      - Use the baselines: mapper.md
  - Reference:
      - The task: task.md
      - The environment: environment.md
      - Scene files: scene-files.md
      - Renderers and speed: renderers.md
      - Architecture: architecture.md
      - Python API:
          - scout_env: reference/scout_env.md
          - The envs: reference/envs.md
          - scout_env.wrappers: reference/wrappers.md
          - scout_env.scenes: reference/scenes.md
          - scout_env.agents.mapper: reference/mapper.md
          - scout_env.extra_tools: reference/extra_tools.md
          - scout_env.bridges: reference/bridges.md
  - Contributing: contributing.md
