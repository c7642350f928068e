//! The pets, and those on offer.

use flowsmith_protocol::method::{PetOffers, PetsView};

use super::{
    commands,
    inventory::{about, flag, table, with_problems},
};
use crate::ui::{Text, Tone};

pub fn state(view: &PetsView) -> Text {
    let chosen = view.pets.iter().find(|pet| pet.id == view.chosen);
    let name = chosen.map_or(&view.chosen, |pet| &pet.name);
    if view.shown {
        let place = "It shows in the desktop app; in a browser, open it from Settings → Pet.";
        return Text::of(Tone::Plain, format!("{name} is on. {place}"));
    }
    let mut text = Text::of(Tone::Plain, format!("{name} is off."));
    text.append(commands([("pet on".into(), "show it")]));
    text
}

pub fn list(view: &PetsView) -> Text {
    let mut text = table(&view.pets, "", |pet| {
        let chosen = flag(pet.id == view.chosen, "chosen");
        [pet.id.clone(), pet.name.clone(), pet.kind.to_string(), chosen, about(&pet.description)]
    });
    text.end().append(state(view));
    text
}

pub fn offers(PetOffers { pets, problems }: &PetOffers) -> Text {
    let mut text = table(pets, "No pet matches.", |pet| {
        [pet.id.clone(), pet.name.clone(), about(&pet.description)]
    });
    text.append(commands((!pets.is_empty()).then(|| ("pet add ID".into(), "add one"))));
    with_problems(text, problems)
}
