//! Items as a report or a figure shows them.

use setkern_geometry::{LabelledGraph, Molecule};
use setkern_io::{Item, ItemKind, Items, Picture};
use setkern_report::{Mistake, Point, Scene};

use super::Design;
use super::error::Result;

/// How many mistakes a row of a report shows.
pub(crate) const MISTAKES: usize = 24;
/// Larger molecules are drawn without bonds, which a thumbnail could not show.
const MOST_BONDED: usize = 300;
/// A bond is at most this many times as long as the shortest at one of its ends.
const STRETCH: f64 = 1.6;

/// A picture shrunk to at most `side` pixels, as a PNG or JPEG file, and its new size.
pub(super) fn shrunk(picture: &Picture, side: usize, quality: u8) -> Result<(Vec<u8>, [u32; 2])> {
    let small = picture.thumbnail(side);
    let size = [small.width() as u32, small.height() as u32];
    let is_tiny = small.width().max(small.height()) <= 64;
    Ok((if is_tiny { small.to_png() } else { small.to_jpeg(quality) }?, size))
}

/// A picture shrunk to at most `side` pixels, for a figure that keeps its original coordinates.
pub fn thumbnail(picture: &Picture, side: usize) -> Result<setkern_report::Picture> {
    let (bytes, [width, height]) = shrunk(picture, side, 88)?;
    let encoded = setkern_report::Picture::new(bytes, width, height)?;
    Ok(encoded.with_original_size(picture.width() as u32, picture.height() as u32)?)
}

/// Any item under the given name: a picture at up to `side` pixels, or else its points.
pub(crate) fn item_scene(items: &Items, at: usize, name: &str, side: usize) -> Result<Scene> {
    Ok(match items.kind() {
        ItemKind::Graphs => graph_scene(name, &*items.graph(at)?)?,
        ItemKind::Molecules => molecule_scene(name, &*items.molecule(at)?),
        _ => match items.load(at)? {
            Item::Picture(picture) => {
                Scene::new(name, Vec::new(), Some(thumbnail(&picture, side)?))
            }
            Item::Points(set) => {
                let points = set.keypoints().iter().map(|at| Point::new(at.x, at.y));
                Scene::new(name, points.collect(), None)
            }
        },
    })
}

/// A graph at its nodes' positions, or laid out if they have none.
pub fn graph_scene(name: &str, graph: &LabelledGraph) -> Result<Scene> {
    let edges = graph.edges().iter().map(|&[from, to]| (from as usize, to as usize)).collect();
    let scene = match graph.positions() {
        Some(positions) => {
            let points = positions.iter().map(|at| Point::new(at.x, at.y)).collect();
            Scene::new(name, points, None).with_edges(edges)
        }
        None => Scene::laid_out(name, graph.len(), edges)?,
    };
    Ok(scene.with_labels(graph.node_labels().into_iter().flat_map(|labels| labels.iter())))
}

/// A molecule seen from its broad side.
fn molecule_scene(name: &str, molecule: &Molecule) -> Scene {
    let atoms = molecule.positions();
    let mut offsets = Vec::from_iter(atoms.iter().map(|atom| atom - atoms[0]));
    // Each axis points to the atom that lies farthest from those before it.
    let [x, y, z] = [(); 3].map(|()| {
        let longest = offsets.iter().max_by(|a, b| a.norm().total_cmp(&b.norm()));
        let axis = longest.and_then(|offset| offset.try_normalize(0.0)).unwrap_or_default();
        let along = Vec::from_iter(offsets.iter().map(|offset| offset.dot(&axis)));
        offsets.iter_mut().zip(&along).for_each(|(offset, &along)| *offset -= axis * along);
        along
    });
    let elements = molecule.elements().unwrap_or_default();
    let point = |atom: usize| {
        // A slant keeps mirror images from hiding each other.
        let mut point = Point::new(x[atom] + 0.35 * z[atom], y[atom] + 0.2 * z[atom]);
        point.colour = elements.get(atom).and_then(|element| usual_colour(element.symbol()));
        point
    };
    let points = (0..atoms.len()).map(point).collect();
    let symbols = elements.iter().map(|element| element.symbol());
    Scene::new(name, points, None).with_edges(bonds(molecule)).with_labels(symbols)
}

fn usual_colour(symbol: &str) -> Option<[u8; 3]> {
    Some(match symbol {
        "H" => [218, 222, 228],
        "C" => [160, 168, 178],
        "N" => [130, 170, 255],
        "O" => [255, 130, 120],
        "S" => [240, 210, 70],
        _ => return None,
    })
}

/// Pairs of close atoms that have no third atom nearer to both. They only guide the eye.
fn bonds(molecule: &Molecule) -> Vec<(usize, usize)> {
    let atoms = molecule.positions();
    let count = if atoms.len() <= MOST_BONDED { atoms.len() } else { 0 };
    let distance = |a: usize, b: usize| (atoms[a] - atoms[b]).norm();
    let nearest =
        |a| (0..count).filter(|&b| b != a).map(|b| distance(a, b)).fold(f64::MAX, f64::min);
    let nearest = Vec::from_iter((0..count).map(nearest));
    let is_bond = |&(a, b): &(usize, usize)| {
        let length = distance(a, b);
        length <= STRETCH * nearest[a].max(nearest[b])
            && (0..count).all(|c| distance(a, c).max(distance(b, c)) >= 0.9 * length)
    };
    (0..count).flat_map(|a| (0..a).map(move |b| (a, b))).filter(is_bond).collect()
}

impl Design<'_> {
    /// `mistake` with a drawing of `item`, if that is a picture, a graph or a molecule.
    pub(crate) fn illustrated(&self, mut mistake: Mistake, item: usize) -> Result<Mistake> {
        let Some((corpus, at)) = self.locate(item) else { return Ok(mistake) };
        if corpus.items().kind() != ItemKind::Keypoints {
            let mut scene = item_scene(corpus.items(), at, &mistake.name, 128)?;
            mistake.thumbnail = scene.picture.take();
            mistake.scene = mistake.thumbnail.is_none().then_some(scene);
        }
        Ok(mistake)
    }
}
