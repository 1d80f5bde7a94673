site_name: arrayset
strict: true
theme:
  name: material
  font: false
  features: [content.code.copy]
nav:
  - Getting started: index.md
  - What "equal" means: equality.md
  - Inputs and outputs: inputs.md
  - Recipes: recipes.md
  - Migration: migration.md
  - API reference: api.md
  - Support: support.md
  - Dask: dask.md
  - Performance: performance.md
  - Architecture: architecture.md
  - Changelog: changelog.md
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
extra_css: [tables.css]
