//! `setkern check`.

use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::files::Input;
use crate::input::matrix::read_gram;
use crate::output;

#[derive(clap::Args)]
#[command(after_help = "\
The exit status is 0 for any verdict, and 1 for a matrix that is not square, finite and symmetric.

Example:
  setkern gram faces --kernel match -o match.npy && setkern check match.npy")]
pub struct Args {
    /// A Gram matrix: .npy or .csv
    matrix: Input,
    /// Eigenvalues up to this fraction of the largest count as zero
    #[arg(long, value_name = "X", default_value = "1e-6", allow_negative_numbers = true)]
    tolerance: f64,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, context: &Context) -> Result<()> {
    if !(0.0..=1.0).contains(&args.tolerance) {
        return Err(Failure::usage(format!(
            "tolerance must be from 0 to 1, not {}",
            setkern_io::brief(args.tolerance)
        )));
    }
    let gram = read_gram(&args.matrix)?;
    let size = gram.rows();
    // The solver works on two copies.
    let what = format!("finding the eigenvalues of a {size} × {size} matrix");
    context.run().require(16 * (size as u64).pow(2), what, "check the matrix of a sample")?;
    let found = gram.definiteness_within(args.tolerance)?;
    if args.json {
        let mut json = serde_json::json!(found);
        json["size"] = size.into();
        json["symmetric"] = true.into();
        return output::print_json(&json);
    }
    output::print(|out| {
        writeln!(out, "verdict               {}", found.verdict)?;
        writeln!(out, "size                  {size} × {size}, symmetric")?;
        writeln!(out, "smallest eigenvalue   {}", output::rounded(found.min_eigenvalue))?;
        writeln!(out, "largest eigenvalue    {}", output::rounded(found.max_eigenvalue))?;
        writeln!(out, "rank                  {}", found.rank)?;
        writeln!(out, "negative eigenvalues  {}", found.negative_eigenvalues)?;
        writeln!(out, "counted as zero       up to {:.1e}", found.tolerance)
    })
}
