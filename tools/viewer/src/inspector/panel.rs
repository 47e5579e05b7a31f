//! Draws a page.

use egui::{Grid, Label, RichText, ScrollArea, TextWrapMode, Ui};

use super::{Entry, Focus, Page};
use crate::hud::GOLD;

/// Draws a page, and returns the link that was clicked, if any.
pub fn show(ui: &mut Ui, focus: &Focus, page: &Page) -> Option<Focus> {
    let mut chosen = None;
    let is_schedule = matches!(focus, Focus::Processors | Focus::Processor(_));
    ui.horizontal(|ui| {
        if ui.selectable_label(!is_schedule, "Archetypes").clicked() {
            chosen = Some(Focus::Archetypes);
        }
        if ui.selectable_label(is_schedule, "Processors").clicked() {
            chosen = Some(Focus::Processors);
        }
    });
    ui.add(Label::new(RichText::new(&page.title).size(16.0)).wrap());
    let area = ScrollArea::both().id_salt(std::mem::discriminant(focus)).auto_shrink(false);
    area.show(ui, |ui| {
        ui.style_mut().wrap_mode = Some(TextWrapMode::Extend);
        ui.spacing_mut().interact_size.y = 0.0;
        let link_colour = ui.visuals().hyperlink_color;
        for (heading, rows) in &page.sections {
            if !heading.is_empty() {
                ui.add_space(6.0);
                ui.label(RichText::new(heading).color(GOLD));
            }
            Grid::new(heading).spacing([14.0, 3.0]).min_col_width(0.0).show(ui, |ui| {
                for row in rows {
                    for Entry { text, link } in row {
                        if link.is_none() {
                            ui.label(text);
                        } else if ui.link(RichText::new(text).color(link_colour)).clicked() {
                            chosen.clone_from(link);
                        }
                    }
                    ui.end_row();
                }
            });
        }
    });
    chosen
}
