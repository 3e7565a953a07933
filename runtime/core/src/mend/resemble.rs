//! Tells a failed try at the answer from JSON that is about something else.

use super::fit::Fitter;
use super::tree::{Kind, Node};
use crate::types::{Id, Type};

/// Whether `node` is like the answer, or holds one in another shape: under a key, in a list, or as
/// an item without its list.
pub(super) fn resembles_answer<'t>(fitter: &mut Fitter<'t>, node: &'t Node<'t>) -> bool {
    let (model, mut types) = (fitter.model, vec![fitter.model.root]);
    for variant in fitter.variants(&model[model.root]).iter() {
        if let Type::List(item) = variant {
            types.push(*item);
        }
    }
    resembles(fitter, node, model.root) || types.into_iter().any(|id| holds(fitter, node, id))
}

/// Whether `node`, or an array or an object within it, is a value of the type.
fn holds<'t>(fitter: &mut Fitter<'t>, node: &'t Node<'t>, id: Id) -> bool {
    let holds_one_within = match &node.kind {
        Kind::Array(items) => items.iter().any(|item| holds(fitter, item, id)),
        Kind::Object(entries) => entries.iter().any(|(_, value)| holds(fitter, value, id)),
        _ => return false,
    };
    let model = fitter.model;
    holds_one_within || (resembles(fitter, node, id) && fitter.can_fit(node, &model[id]))
}

/// Whether `node` has the kind of the type and, where that has named keys, one of them.
/// A list is judged by its first item.
fn resembles<'t>(fitter: &mut Fitter<'t>, mut node: &'t Node<'t>, id: Id) -> bool {
    let model = fitter.model;
    let mut types = vec![id];
    loop {
        let mut item_types = Vec::new();
        for id in types {
            for variant in fitter.variants(&model[id]).iter() {
                let resembles = match (variant, &node.kind) {
                    (Type::Any, _) => true,
                    (Type::Record(record), Kind::Object(entries)) => {
                        entries.iter().any(|(key, _)| {
                            record.property(key).is_some()
                                || fitter.respelled(variant, key).is_some()
                        })
                    }
                    (Type::List(item), Kind::Array(items)) => {
                        item_types.push(*item);
                        items.is_empty()
                    }
                    (Type::Map(_) | Type::FreeForm, kind) => matches!(kind, Kind::Object(_)),
                    (Type::Tuple(_), kind) => matches!(kind, Kind::Array(_)),
                    (Type::Record(_) | Type::List(_) | Type::Null, _) => false,
                    (_, kind) => !kind.is_container(),
                };
                if resembles {
                    return true;
                }
            }
        }
        item_types.sort_unstable();
        item_types.dedup();
        match &node.kind {
            Kind::Array(items) if !item_types.is_empty() => (node, types) = (&items[0], item_types),
            _ => return false,
        }
    }
}
