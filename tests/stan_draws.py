"""A few draws with everything that Stan computed for them, at full precision."""

import tempfile

from stopsum.core.cmdstan import load_program, read_output, write_data
from stopsum.core.sampling import Nuts


def raw_draws(model):
    nuts = Nuts(model)
    data = nuts.data
    with tempfile.TemporaryDirectory() as folder:
        fit = load_program(model.program).sample(
            write_data(folder, data),
            chains=1,
            seed=1,
            iter_warmup=40,
            iter_sampling=18,
            thin=3,
            metric="unit_e",
            sig_figs=17,
            output_dir=folder,
            show_progress=False,
        )
        draws = read_output(fit.csv_files[0])
    natural = zip(
        ("coefficients", "sds", "correlations"), nuts.space.natural(draws["global"]), strict=True
    )
    rest = draws["lp__"] - draws["log_prior"] - draws["log_hierarchy"]
    return draws | dict(natural) | {"log_likelihood": rest[:, 0], "data": data}
