# The peer's own environment. PyPI lacks spaCy's English model.
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.11
  - spacy=3.8
  - spacy-model-en_core_web_sm=3.8
  - click  # spaCy imports it without requiring it
  - sentence-transformers=5.3
  # On AMD processors, OpenBLAS embeds a quarter faster than MKL.
  - pytorch=2.13=cpu_generic*
  - libblas=*=*openblas
