site_name: arrayset
strict: true
theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections]
nav:
  - Home: index.md
  - Guides:
      - Data frames: frames.md
      - Models and GPUs: models.md
      - Volumes and files: volumes.md
      - Recipes: recipes.md
      - Migration: migration.md
  - Reference:
      - What "equal" means: equality.md
      - Inputs and outputs: inputs.md
      - Support: support.md
      - Dask: dask.md
      - API: api.md
  - Speed:
      - Performance: performance.md
      - All figures: benchmarks.md
  - Changelog: changelog.md
  - Development:
      - Architecture: architecture.md
      - Methods: methods.md
      - Contributing: contributing.md
validation:
  anchors: warn
  omitted_files: warn
markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            heading_level: 3
            show_root_heading: true
            show_root_full_path: false
            show_overloads: false
            show_source: false
            separate_signature: true
            show_bases: false
            merge_init_into_class: true
            filters: ["!^_"]
            docstring_section_style: list
            docstring_options: {warn_missing_types: false, returns_multiple_items: false}
            extensions: [.ci/api_page.py]
hooks: [.ci/api_page.py]
extra_css: [tables.css]
