//! The contract, for the kernels on graphs and on molecules.

use setkern_geometry::nalgebra::Point3;
use setkern_geometry::{Element, LabelledGraph, Molecule, Partition};
use setkern_kernels::{
    AdjacencyStack, Cdk, ContextNorm, Descriptors, Error, Levels, NodeSet, Nodes, PointSet, Soap,
    Wl, WlOa,
};

use crate::contract::{Claim, Sample, contract};

const SIZES: [usize; 8] = [0, 4, 1, 9, 23, 17, 40, 12];

/// `number` says where each node goes.
fn graph(nodes: usize, number: impl Fn(usize) -> usize) -> LabelledGraph {
    let edges = (0..nodes).flat_map(|i| [[i, (i + 1) % nodes], [i, i * i % nodes]]);
    let edges = edges.map(|ends| ends.map(|node| number(node) as u32)).collect();
    let labels = (0..nodes).map(|node| ["C", "N", "O"][number(node) % 5 % 3]);
    let attributes = (0..nodes).map(|node| (number(node) as f32).sin()).collect();
    let graph = LabelledGraph::new(nodes, edges).unwrap().with_node_labels(labels).unwrap();
    graph.with_attributes(attributes, 1).unwrap()
}

impl Sample for LabelledGraph {
    fn sample() -> Vec<Self> {
        SIZES.map(|nodes| graph(nodes, |node| node)).into()
    }

    fn reversed(&self) -> Self {
        graph(self.len(), |node| self.len() - 1 - node)
    }
}

/// A graph encoded with `HOPS`, forwards and backwards.
#[derive(Clone)]
struct Encoded<const HOPS: usize>([NodeSet; 2]);

impl<const HOPS: usize> Sample for Encoded<HOPS> {
    fn sample() -> Vec<Self> {
        let graphs = LabelledGraph::sample();
        let nodes = Nodes::new(HOPS).unwrap().fit(&graphs).unwrap();
        let both = |graph: &LabelledGraph| {
            Self([graph, &graph.reversed()].map(|graph| nodes.encode(graph).unwrap()))
        };
        graphs.iter().map(both).collect()
    }

    fn reversed(&self) -> Self {
        Self([self.0[1].clone(), self.0[0].clone()])
    }
}

impl<const HOPS: usize> PointSet for Encoded<HOPS> {
    fn descriptors(&self) -> Descriptors<'_> {
        self.0[0].descriptors()
    }

    fn adjacency(&self, partition: &Partition) -> Result<AdjacencyStack, Error> {
        self.0[0].adjacency(partition)
    }

    fn as_node_set(&self) -> Option<&NodeSet> {
        Some(&self.0[0])
    }
}

impl Sample for Molecule {
    fn sample() -> Vec<Self> {
        let molecule = |atoms: usize| {
            let place = |i| [1.0, 2.3, 3.7].map(|pace| 2.5 * (pace * (i + atoms) as f64).sin());
            let elements = (0..atoms).map(|i| Element::from_number(1 + i as u8 % 3).unwrap());
            Self::new((0..atoms).map(place).map(Point3::from).collect(), elements.collect())
                .unwrap()
        };
        SIZES.map(molecule).into()
    }

    fn reversed(&self) -> Self {
        self.select(&Vec::from_iter((0..self.len()).rev())).unwrap()
    }
}

#[test]
fn cdk_on_graphs() -> Result<(), Error> {
    contract::<Encoded<2>, _>(Cdk::for_graphs().build()?, Claim::Semidefinite);
    contract::<Encoded<1>, _>(Cdk::for_graphs().levels(Levels::Last).build()?, Claim::Semidefinite);
    let point = Cdk::for_graphs().context_norm(ContextNorm::Point);
    contract::<Encoded<4>, _>(point.build()?, Claim::Semidefinite);
    Ok(())
}

#[test]
fn wl_and_wl_oa() -> Result<(), Error> {
    contract::<LabelledGraph, _>(Wl::new(3)?, Claim::Semidefinite);
    contract::<LabelledGraph, _>(WlOa::new(3)?, Claim::Semidefinite);
    Ok(())
}

#[test]
fn soap() {
    contract::<Molecule, _>(Soap::default(), Claim::Semidefinite);
}
