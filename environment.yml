name: stopsum
channels:
  - conda-forge
dependencies:
  - python=3.13
  - cmdstan=2.39.0
  - actionlint=1.7.12
  - pip
  - pip:
      - arviz[h5netcdf,matplotlib]==1.3.0
      - cmdstanpy==2.0.0
      - filelock==4.7.0
      - formulae==0.9.0
      - jinja2==3.1.6
      - matplotlib==3.11.2
      - numpy==2.6.0
      - pandas==3.1.2
      - polars==2.2.0
      - py-rattler==0.30.0
      - pydantic==2.14.4
      - pyreadstat==1.3.9
      - python-calamine==0.12.0
      - pyyaml==6.0.5
      - rdata==1.1.0
      - scipy==1.18.1
      - snakemake==9.27.2
      # Tests and checks.
      - hypothesis==6.179.0
      - mypy==2.5.0
      - openpyxl==3.1.5
      - playwright==1.66.1
      - pytest==9.2.0
      - pytest-xdist==3.9.0
      - ruff==0.17.8
      - snakefmt==2.1.0
      - statsmodels==0.15.0
      - types-PyYAML==6.0.12.20261230
      - --editable .
