//! Short names for kernels and their parts.

use super::Options;

impl Options {
    /// The name of one part's descriptor in a keypoint file. A network's is followed by a colon and
    /// the start of its digest, once that is known.
    #[doc(hidden)]
    pub fn descriptor_name(&self) -> Option<String> {
        let name = self.features?.name();
        let digest = self.network_digest.as_ref().filter(|_| self.reads("network"));
        Some(digest.map_or(name.into(), |digest| format!("{name}:{digest:.16}")))
    }

    /// A different name for each of the resolved [`components`](Self::components), such as `cdk(sift)`. Parts
    /// with the same kernel and features also show the options in which they differ.
    pub fn part_names(&self) -> Vec<String> {
        let name = |part: &Self| {
            let is_alike =
                |other: &&Self| (other.kernel, other.features) == (part.kernel, part.features);
            let alike = Vec::from_iter(self.parts.iter().filter(is_alike));
            let differs = |(name, value): &(String, String)| {
                !matches!(name.as_str(), "weight" | "network_digest")
                    && alike.iter().any(|other| other.get(name).as_ref() != Some(value))
            };
            let own = part.entries().into_iter().filter(differs);
            let own = own.map(|(name, value)| format!("{} {value}", name.replace('_', "-")));
            let details = Vec::from_iter(part.get("features").into_iter().chain(own)).join(", ");
            let kernel = part.get("kernel").unwrap_or_default();
            if details.is_empty() { kernel } else { format!("{kernel}({details})") }
        };
        let names = Vec::from_iter(self.components().iter().map(name));
        let numbered = |(index, name): (usize, &String)| match names[..index].contains(name) {
            true => format!("{name} #{}", index + 1),
            false => name.clone(),
        };
        names.iter().enumerate().map(numbered).collect()
    }
}
