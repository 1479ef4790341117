//! One description of a point kernel, from which the fast and the literal version are both made.

use setkern_geometry::Partition;
use setkern_kernels::{
    Base, Builder, Cdk, CdkPaper, DescriptorNorm, Distance, FittedKernel, Gram, Match, PointSet,
    SetKernel, Sum,
};

pub const BASES: [Base; 6] =
    [Base::Linear, Base::Poly, Base::Gaussian, Base::Ncc, Base::Hi, Base::Chi2];
pub const NORMS: [DescriptorNorm; 4] =
    [DescriptorNorm::Root, DescriptorNorm::L2, DescriptorNorm::L1, DescriptorNorm::None];
pub const KINDS: [Kind; 4] = [Kind::Sum, Kind::Match, Kind::Cdk, Kind::CdkPaper];

#[derive(Debug, Clone, Copy, PartialEq, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Sum,
    Match,
    Cdk,
    CdkPaper,
}

#[derive(Debug, Clone)]
pub struct Options {
    pub base: Base,
    pub alpha: f64,
    pub beta: f64,
    pub iterations: usize,
    pub norm: DescriptorNorm,
    pub distance: Distance,
    pub partition: Partition,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            base: Base::Linear,
            alpha: 0.6,
            beta: 0.2,
            iterations: 1,
            norm: DescriptorNorm::Root,
            distance: Distance::Squared,
            partition: Partition::default(),
        }
    }
}

macro_rules! builder {
    ($name:ident, $kernel:ident $(, $field:ident)*) => {
        pub fn $name(&self) -> Builder<$kernel> {
            $kernel::builder()
                .base(self.base.clone())
                .beta(self.beta)
                .descriptor_norm(self.norm)
                .distance(self.distance)
                $(.$field(self.$field))*
        }
    };
}

impl Options {
    builder!(sum, Sum);
    builder!(best_match, Match);
    builder!(cdk, Cdk, alpha, iterations, partition);
    builder!(paper, CdkPaper, alpha, iterations, partition);

    pub fn try_gram<S: PointSet>(
        &self,
        kind: Kind,
        sets: &[S],
    ) -> Result<Gram, setkern_kernels::Error> {
        match kind {
            Kind::Sum => self.sum().build()?.fit(sets)?.gram(sets),
            Kind::Match => self.best_match().build()?.fit(sets)?.gram(sets),
            Kind::Cdk => self.cdk().build()?.fit(sets)?.gram(sets),
            Kind::CdkPaper => self.paper().build()?.fit(sets)?.gram(sets),
        }
    }

    pub fn gram<S: PointSet>(&self, kind: Kind, sets: &[S]) -> Gram {
        self.try_gram(kind, sets).unwrap()
    }
}
