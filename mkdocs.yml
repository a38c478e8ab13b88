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
  - The task:
      - Rules: task.md
      - Environment: environment.md
      - Variants: variants.md
      - The ceiling: ceiling.md
  - Scenes:
      - Built-in homes: scenes.md
      - Official data: official-data.md
      - Importing a room: importing.md
      - Scene files: scene-files.md
      - Scenes from Python: python-scenes.md
  - Evaluating:
      - Runs: runs.md
      - The mapper: mapper.md
      - Models: models.md
      - Scores and reports: reports.md
      - Playing it yourself: play.md
      - Bridges: bridges.md
  - Training:
      - Teaching an open model: teaching.md
      - Vector env: vector-env.md
      - Wrappers: wrappers.md
      - Exploring from pixels: explore.md
      - View planning: view-planning.md
  - Rendering:
      - Renderers: renderers.md
      - Performance: performance.md
  - Developing:
      - Extending: extending.md
      - Architecture: architecture.md
      - Contributing: contributing.md
  - Reference:
      - scout_env: reference/scout_env.md
      - The envs: reference/envs.md
      - scout_env.wrappers: reference/wrappers.md
      - scout_env.scenes: reference/scenes.md
      - scout_env.agents.mapper: reference/mapper.md
      - scout_env.bridges: reference/bridges.md
