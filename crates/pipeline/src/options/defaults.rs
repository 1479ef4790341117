//! Which options each kernel reads, and their defaults.

use setkern_features::Features;
use setkern_geometry::{Angles, Frame};
use setkern_kernels::{Base, DescriptorNorm, Distance, GramNorm, Psi};

use super::{Combine, KernelKind, Options, Spec};
use crate::error::{Error, Result};

fn is_learning(name: &str) -> bool {
    Spec::named(name).is_some_and(|spec| spec.group == "SVM")
}

impl Options {
    /// These options with every default that matters filled in, and checked.
    ///
    /// `pictures` says whether the items are pictures. Keypoint sets have their features already,
    /// so there `features` only selects that descriptor's defaults.
    /// Resolving twice changes nothing, so stored options are safe from later defaults.
    pub fn resolved(&self, pictures: bool) -> Result<Self> {
        if self.parts.is_empty() {
            if self.combine.is_some() || self.weight.is_some() {
                return Err(Error::options(
                    "combine and weight need [[parts]] in a configuration file",
                ));
            }
            return self.clone().resolved_alone(pictures);
        }
        let combine = self.combine.unwrap_or(Combine::Sum);
        let part = |part: &Self| {
            if !part.parts.is_empty() || part.combine.is_some() {
                return Err(Error::options("a part cannot have parts of its own"));
            }
            let weight = part.weight.unwrap_or(1.0);
            match combine {
                Combine::Sum if !(0.0..=1e12).contains(&weight) => {
                    return Err(Error::Options(format!(
                        "a weight in a sum must be from 0 to 1e12, not {weight}"
                    )));
                }
                Combine::Product if weight.fract() != 0.0 || !(0.0..=64.0).contains(&weight) => {
                    let why = "other powers of a kernel need not be positive semidefinite";
                    return Err(Error::Options(format!(
                        "a weight in a product must be a whole number up to 64, not {weight}: {why}"
                    )));
                }
                _ => {}
            }
            if let Some((name, _)) = part.entries().iter().find(|entry| is_learning(&entry.0)) {
                return Err(Error::Options(format!(
                    "{name} belongs to the whole kernel, not to a part"
                )));
            }
            let own_radius = part.radius.or(part.radius_px).is_some();
            let shared = self.clone().retaining(|name| !(own_radius && name.starts_with("radius")));
            let inherited = part.clone().or(&shared).resolved_alone(pictures)?;
            Ok(Self {
                weight: Some(weight),
                combine: None,
                ..inherited.retaining(|name| !is_learning(name))
            })
        };
        let parts = self.parts.iter().map(part).collect::<Result<_>>()?;
        Ok(Self { combine: Some(combine), parts, ..self.resolved_for_matrix()? })
    }

    /// Only the options that matter once the Gram matrix is given, filled in and checked.
    pub fn resolved_for_matrix(&self) -> Result<Self> {
        let cost =
            self.cost.unwrap_or(if self.kernel == Some(KernelKind::Nested) { 100.0 } else { 10.0 });
        if !(cost > 0.0 && cost.is_finite()) {
            return Err(Error::Options(format!("cost must be positive and finite, not {cost}")));
        }
        let (balanced, seed) = (self.balanced.or(Some(false)), self.seed.or(Some(0)));
        Ok(Self { cost: Some(cost), balanced, seed, repair: self.repair, ..Self::default() })
    }

    fn resolved_alone(mut self, pictures: bool) -> Result<Self> {
        let kernel = *self.kernel.get_or_insert_default();
        let suited = self.suited_to_features();
        if pictures {
            self.features.get_or_insert_default();
        } else if self.counts_colours() {
            return Err(Error::options(
                "nested on colour counts pixels, so it needs pictures, not keypoint sets",
            ));
        } else {
            (self.features, self.upright) = (None, None);
        }
        if self.radius.is_some() && self.radius_px.is_some() {
            return Err(Error::options("give radius or radius-px, not both"));
        }
        let paper = kernel == KernelKind::CdkPaper;
        let defaults = Self {
            max_points: self.features.map(Features::default_max_points),
            upright: pictures.then_some(false),
            base: Some(match kernel {
                KernelKind::Cdk => Base::Linear,
                KernelKind::CdkPaper => Base::Hi,
                _ => Base::Gaussian,
            }),
            alpha: Some(if paper { 0.1 } else { 0.6 }),
            beta: Some(if paper { 0.1 } else { 0.2 }),
            iterations: Some(if self.tolerance.is_some() { 50 } else { 1 }),
            distance: Some(Distance::Squared),
            descriptor_norm: Some(if paper { DescriptorNorm::L2 } else { DescriptorNorm::Root }),
            gram_norm: Some(GramNorm::Cosine),
            sectors: Some(8),
            bands: Some(if paper { 8 } else { 2 }),
            radius: self.radius_px.is_none().then_some(2.0),
            angles: Some(if paper { Angles::Unsigned } else { Angles::Signed }),
            frame: Some(Frame::Point),
            depth: Some(if kernel == KernelKind::Nested { 2 } else { 4 }),
            branching: Some(if kernel == KernelKind::Nested { 4 } else { 8 }),
            epsilon: Some(0.5),
            lambda: Some(1.0),
            psi: Some(Psi::H2),
            codebook: (kernel == KernelKind::Nested).then_some(256),
            ..self.resolved_for_matrix()?
        };
        let defaults = suited.or(&defaults).retaining(|name| self.reads(name));
        let resolved = self.or(&defaults);
        resolved.unfitted()?;
        Ok(resolved)
    }

    /// The defaults that depend on the descriptor. Each lowered the EER on several data sets.
    /// `cdk-paper` keeps the paper's settings, and SIFT those of any keypoints.
    fn suited_to_features(&self) -> Self {
        let mut suited = Self::default();
        match (self.features, self.kernel) {
            (_, Some(KernelKind::CdkPaper)) => {}
            // Descriptors that turn with the contour need a partition that tells up from down.
            (Some(Features::ShapeContext), Some(KernelKind::Cdk)) => {
                (suited.frame, suited.alpha) = (Some(Frame::Upright), Some(0.3));
            }
            (Some(Features::ShapeContext | Features::SelfSimilarity), _) => suited.beta = Some(0.1),
            // Normalising three channels would discard their brightness.
            (Some(Features::Colour), kernel) => {
                suited.descriptor_norm = Some(DescriptorNorm::None);
                if kernel == Some(KernelKind::Cdk) {
                    (suited.alpha, suited.beta) = (Some(0.3), Some(0.03));
                }
            }
            _ => {}
        }
        suited
    }

    /// Whether the option `name` has any effect on these options' kernel, or on one of its parts.
    pub fn reads(&self, name: &str) -> bool {
        if !self.parts.is_empty() {
            return matches!(name, "combine" | "weight")
                || self.parts.iter().any(|part| part.reads(name));
        }
        let kernel = self.kernel.unwrap_or_default();
        let contextual = matches!(kernel, KernelKind::Cdk | KernelKind::CdkPaper);
        let binned = matches!(kernel, KernelKind::Pyramid | KernelKind::Nested);
        match name {
            "max_points" | "upright" | "descriptor_norm" => !self.counts_colours(),
            "codebook" => !self.counts_colours() && kernel != KernelKind::Pyramid,
            "base" | "distance" => !binned,
            "beta" => contextual || !binned && self.base.as_ref().is_none_or(Base::uses_beta),
            "alpha" | "iterations" | "tolerance" => contextual,
            "sectors" | "bands" | "radius" | "radius_px" | "neighbours" | "angles" | "frame" => {
                contextual
            }
            "depth" | "branching" => binned,
            "epsilon" | "lambda" | "psi" => kernel == KernelKind::Nested,
            _ => true,
        }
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
        self.components().iter().any(|part| {
            let iterates = part.tolerance.is_some() && part.reads("tolerance");
            let clusters = part.is_embedded() || part.words().is_some();
            iterates
                || clusters
                || matches!(part.kernel, Some(KernelKind::CdkPaper | KernelKind::Pyramid))
        })
    }

    /// Whether resolved options that differ from these only in α and β share their contexts in a sweep.
    pub fn shares_contexts(&self) -> bool {
        let plain = self.kernel == Some(KernelKind::Cdk)
            && self.iterations == Some(1)
            && !self.is_embedded();
        plain && self.base.as_ref().is_some_and(|base| !base.uses_beta())
    }

    /// Whether each set becomes one vector, so that a linear SVM can do without the Gram matrix.
    pub fn is_embedded(&self) -> bool {
        let on_landmarks = |part: &Self| part.landmarks.is_some_and(|count| count > 0);
        self.combine != Some(Combine::Product) && self.components().iter().all(on_landmarks)
    }

    pub(crate) fn counts_colours(&self) -> bool {
        self.kernel == Some(KernelKind::Nested) && self.features == Some(Features::Colour)
    }

    pub(crate) fn words(&self) -> Option<usize> {
        self.codebook.filter(|&words| words > 0)
    }
}
