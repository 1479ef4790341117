//! Filling in the defaults, and what resolved options imply.

use setkern_features::Features;
use setkern_io::brief;
use setkern_kernels::GramNorm;

use super::centring::CENTRE_ITEMS;
use super::{Combine, Options, Spec, Stage, SvmLoss};
use crate::Corpus;
use crate::error::{Error, Result};
use crate::items::{DEFAULT_NETWORK, Description, Kind};
use crate::methods::{Axis, PARTITION, Traits};

/// Read by every kernel, as are the options of later stages.
const COMMON: &[&str] = &["auto", "features", "kernel", "gram_norm", "rank", "landmarks", "seed"];

pub(crate) fn is_learning(name: &str) -> bool {
    Spec::named(name).is_some_and(|spec| spec.stage == Stage::Learning)
}

fn check_weight(combine: Combine, weight: f64) -> Result<()> {
    Err(Error::Options(match combine {
        Combine::Sum if !(0.0..=1e12).contains(&weight) => {
            format!("a weight in a sum must be from 0 to 1e12, not {}", brief(weight))
        }
        Combine::Product if weight.fract() != 0.0 || !(0.0..=64.0).contains(&weight) => format!(
            "a weight in a product must be a whole number up to 64, not {}: other powers of a kernel need not be positive semidefinite",
            brief(weight)
        ),
        _ => return Ok(()),
    }))
}

impl Options {
    /// These options with every default that matters filled in, and checked.
    ///
    /// `pictures` says whether the items are pictures. Keypoint sets have their features already,
    /// so there `features` only selects that descriptor's defaults. Graphs and molecules need their
    /// `features`, which [`Corpus::resolve`] sets; it also picks the parts of `auto`, which is
    /// only checked here.
    /// Resolving twice changes nothing, so stored options are safe from later defaults.
    pub fn resolved(&self, pictures: bool) -> Result<Self> {
        if self.parts.is_empty() {
            if self.combine.is_some() || self.weight.is_some() {
                return Err(Error::options(
                    "combine and weight need [[parts]] in a configuration file",
                ));
            }
            let alone = Self { auto: None, ..self.clone() }.resolved_alone(pictures)?;
            return Ok(if self.is_auto() { self.clone() } else { alone });
        }
        let combine = self.combine.unwrap_or(Combine::Sum);
        if self.is_auto() && combine != Combine::Sum {
            return Err(Error::options("auto learns the weights of a sum, not of a product"));
        }
        let part = |part: &Self| {
            if !part.parts.is_empty() || part.combine.is_some() || part.auto.is_some() {
                return Err(Error::options("a part cannot have parts of its own"));
            }
            let weight = part.weight();
            check_weight(combine, weight)?;
            if let Some((name, _)) = part.entries().iter().find(|entry| is_learning(&entry.0)) {
                let why = format!("{name} belongs to the whole kernel, not to a part");
                return Err(Error::Options(why));
            }
            let own_radius = part.radius.or(part.radius_px).is_some();
            let shared = self.clone().retaining(|name| !(own_radius && name.starts_with("radius")));
            let inherited = part.clone().or(&shared).resolved_alone(pictures)?;
            let is_idle = |name: &str| {
                (name.starts_with("network") || name == "centre_items") && !inherited.reads(name)
            };
            Ok(Self {
                weight: Some(weight),
                combine: None,
                auto: None,
                ..inherited.clone().retaining(|name| !is_learning(name) && !is_idle(name))
            })
        };
        let parts = self.parts.iter().map(part).collect::<Result<_>>()?;
        let auto = self.is_auto().then_some(true);
        let mut resolved =
            Self { auto, combine: Some(combine), parts, ..self.resolved_for_matrix()? };
        if self.is_auto() {
            if !resolved.parts.iter().any(|part| part.weight > Some(0.0)) {
                return Err(Error::options("auto needs a part whose weight is above 0"));
            }
            let applies = resolved.squared_loss_conflict().is_none();
            resolved.loss = resolved.loss.or(applies.then_some(SvmLoss::Squared));
        }
        resolved.with_checked_loss()
    }

    fn squared_loss_conflict(&self) -> Option<&'static str> {
        let conflicts = [
            (self.is_embedded(), "landmarks"),
            (self.balanced == Some(true), "balanced"),
            (self.repair.is_some(), "repair"),
        ];
        conflicts.into_iter().find_map(|(is_set, name)| is_set.then_some(name))
    }

    fn with_checked_loss(self) -> Result<Self> {
        match self.squared_loss_conflict().filter(|_| self.loss == Some(SvmLoss::Squared)) {
            Some(name) => Err(Error::Options(format!("{name} needs the hinge loss"))),
            None => Ok(self),
        }
    }

    /// Whether the parts are picked for the data unless they are given, and weighed by its labels.
    #[doc(hidden)]
    pub fn is_auto(&self) -> bool {
        self.auto == Some(true)
    }

    /// Only the options that matter once the Gram matrix is given, filled in and checked.
    pub fn resolved_for_matrix(&self) -> Result<Self> {
        let cost = self.cost.or((self.method().defaults)(self).cost).unwrap_or(10.0);
        if !(cost > 0.0 && cost.is_finite()) {
            return Err(Error::Options(format!(
                "cost must be positive and finite, not {}",
                brief(cost)
            )));
        }
        let balanced = self.balanced.or(Some(false));
        let seed = self.seed.or(Some(0));
        let Self { loss, repair, .. } = *self;
        Self { cost: Some(cost), loss, balanced, seed, repair, ..Self::default() }
            .with_checked_loss()
    }

    fn resolved_alone(mut self, pictures: bool) -> Result<Self> {
        self.kernel = Some(self.kernel_kind());
        self.features = self.features.or(self.method().compares[0].features());
        self.check_kind()?;
        if self.radius.is_some() && self.radius_px.is_some() {
            return Err(Error::options("give radius or radius-px, not both"));
        }
        let own = (self.method().defaults)(&self);
        let has_points = self.kind() == Kind::Points;
        if pictures || !has_points || self.features == Some(Features::Vectors) {
            self.features.get_or_insert_default();
        } else if matches!(self.clone().or(&own).description()?, Description::Colours { .. }) {
            return Err(Error::options(
                "nested on colour counts pixels, so it needs pictures, not keypoint sets",
            ));
        } else {
            (self.features, self.upright) = (None, None);
        }
        let common = Self {
            max_points: self.features.map(Features::default_max_points),
            upright: pictures.then_some(false),
            network: Some(DEFAULT_NETWORK.into()),
            gram_norm: Some(GramNorm::Cosine),
            centre_items: Some(CENTRE_ITEMS),
            ..self.resolved_for_matrix()?
        };
        let has_partition = has_points || self.sets_partition();
        let applies =
            |name: &str| self.reads(name) && (has_partition || !PARTITION.contains(&name));
        let defaults = own.or(&common).retaining(applies);
        let resolved = self.or(&defaults);
        resolved.learner()?;
        resolved.with_checked_loss()
    }

    /// Whether any option of the (θ, ρ) partition is set.
    pub(crate) fn sets_partition(&self) -> bool {
        self.clone().retaining(|name| PARTITION.contains(&name))
            != Self { parts: self.parts.clone(), ..Self::default() }
    }

    /// Whether the option `name` has any effect on these options' kernel, or on one of its parts.
    pub fn reads(&self, name: &str) -> bool {
        let Some(spec) = Spec::named(name) else { return true };
        if spec.name == "centre_items" {
            return self.is_centred() || self.parts.iter().any(Self::is_centred);
        }
        let read = |part: &Self| (part.method().reads)(part, spec.name);
        spec.stage >= Stage::Combination
            || COMMON.contains(&spec.name)
            || self.components().iter().any(read)
    }

    /// The values that tuning tries for the options of a single kernel, around their defaults for
    /// `corpus`, or for pictures.
    #[doc(hidden)]
    pub fn tuning_grid(&self, corpus: Option<&Corpus>) -> Result<Vec<Axis>> {
        let mut part = corpus.map_or_else(|| self.resolved(true), |corpus| corpus.resolve(self))?;
        if !part.parts.is_empty() || part.is_auto() {
            return Ok(Vec::new());
        }
        if part.kind() == Kind::Points {
            part.features = self.features.or(corpus.and_then(Corpus::features));
        }
        let mut axes = (part.method().grid)(&part, corpus.map(Traits::of).unwrap_or_default());
        axes.retain(|axis| part.reads(axis.0));
        Ok(axes)
    }

    /// Resolved options without those that leave the kernel's values as they are. Two that are
    /// equal have the same Gram matrix.
    #[must_use]
    pub fn essential(&self) -> Self {
        let parts = self.parts.iter().map(Self::essential).collect();
        Self { parts, ..self.clone().retaining(|name| self.reads(name) && !is_learning(name)) }
    }

    /// Whether fitting looks at the sets. If not, a pair's value depends on no third set.
    pub fn learns_from_sets(&self) -> bool {
        let fits_descriptors =
            |part: &Self| part.is_approximate() || part.is_encoded() || part.words().is_some();
        let learns = |part: &Self| part.is_centred() || (part.method().learns)(part);
        self.components().iter().any(|part| fits_descriptors(part) || learns(part))
    }

    /// Whether each set becomes one vector, so that a linear SVM can do without the Gram matrix.
    pub fn is_embedded(&self) -> bool {
        let on_landmarks = |part: &Self| part.landmarks.is_some_and(|count| count > 0);
        self.combine != Some(Combine::Product) && self.components().iter().all(on_landmarks)
    }
}
