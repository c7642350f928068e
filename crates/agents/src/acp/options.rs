//! The choices that an ACP session offers.

use flowsmith_protocol::ModelView;
use serde_json::Value;

use crate::json::Lenient;

pub(super) const MODEL: &str = "model";
pub(super) const EFFORT: &str = "thought_level";

pub(super) fn find<'a>(options: &'a Value, category: &str) -> Option<&'a Value> {
    options.list().iter().find(|option| option["category"] == category)
}

/// An option's values, whether or not they come in groups.
fn values(option: &Value) -> impl Iterator<Item = &Value> {
    option["options"].list().iter().flat_map(|one| match one["options"].as_array() {
        Some(group) => group.as_slice(),
        None => std::slice::from_ref(one),
    })
}

/// The id of the model that a person means by `wanted`, which may be the name beside an opaque id.
pub(super) fn model_id(session: &Value, wanted: &str) -> String {
    let all = models(session);
    let by_id = all.iter().find(|model| model.id == wanted);
    let found = by_id.or_else(|| all.iter().find(|model| model.name == wanted));
    found.map_or(wanted, |model| &model.id).into()
}

/// A session tells the effort levels of its current model only, and they are given for each.
pub(super) fn models(session: &Value) -> Vec<ModelView> {
    let options = &session["configOptions"];
    let efforts = find(options, EFFORT).into_iter().flat_map(values);
    let efforts: Vec<String> = efforts.map(|one| one["value"].text().into()).collect();
    let (all, key, current): (Vec<&Value>, _, _) = match find(options, MODEL) {
        Some(option) => (values(option).collect(), "value", &option["currentValue"]),
        None => {
            let models = &session["models"];
            (
                models["availableModels"].list().iter().collect(),
                "modelId",
                &models["currentModelId"],
            )
        }
    };
    let view = |model: &Value| ModelView {
        id: model[key].text().into(),
        name: model.first_text(&["name", key]).into(),
        description: model["description"].as_str().map(Into::into),
        efforts: efforts.clone(),
        is_default: model[key] == *current,
    };
    all.into_iter().map(view).collect()
}
