# The package and its dependencies, for conda and for Binder. In a clone: conda env create -f environment.yml
name: tidy-lab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - pip
  - filelock>=3.15
  - ipykernel>=6.29
  - ipython>=8.24
  - ipywidgets>=8.1
  - jinja2>=3.1
  - joblib>=1.4
  - jupyter_client>=8.6
  - jupyterlab>=4.2
  - lazy-loader>=0.4
  - matplotlib-base>=3.9
  - nbclient>=0.10
  - nbformat>=5.10
  - numba>=0.61
  - numpy>=2.0
  - openpyxl>=3.1
  - pandas>=2.2
  - papermill>=2.6
  - pillow>=10.3
  - pooch>=1.8
  - pyarrow>=17
  - pyyaml>=6.0
  - rdata>=1.0
  - scikit-learn>=1.6
  - scipy>=1.13
  - seaborn>=0.13.2
  - tqdm>=4.66
  - traitlets>=5.14
  - pip:
      - .
