//! The pet's window. It keeps its distance from the bottom right corner of the screen that the pointer is on.

use std::{thread, time::Duration};

use tauri::{
    AppHandle, LogicalSize, Manager, Monitor, PhysicalPosition, WebviewWindow, async_runtime::Mutex,
};

use crate::{Result, log, origin, settings, state};

pub const LABEL: &str = "pet";
const PAGE: &str = "/pet.html";
const POLL: Duration = Duration::from_millis(400);
const SIDES: (f64, f64) = (32.0, 1000.0);

/// Once the window is there, only the main thread touches this.
pub struct Pet {
    size: LogicalSize<f64>,
    screen: Option<Monitor>,
    /// Whether the person may have moved it since it was last placed.
    was_dragged: bool,
    is_followed: bool,
}

impl Default for Pet {
    fn default() -> Self {
        let size = LogicalSize::new(160.0, 160.0);
        Self { size, screen: None, was_dragged: false, is_followed: false }
    }
}

fn window(app: &AppHandle) -> Option<WebviewWindow> {
    app.get_webview_window(LABEL)
}

/// Asynchronous, since on Windows a command that makes a window must be.
#[tauri::command]
pub async fn show_pet(app: AppHandle, shown: bool) -> Result {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::const_new(());
    let _turn = ONE_AT_A_TIME.lock().await;
    match (window(&app), shown) {
        (None, true) => create(&app),
        (Some(window), false) => Ok(window.destroy()?),
        (None, false) | (Some(_), true) => Ok(()),
    }
}

fn create(app: &AppHandle) -> Result {
    let size = state::<Pet>(app).size;
    let window = origin::window(app, LABEL, origin::page(app, PAGE)?)
        .title("Flowsmith pet")
        .inner_size(size.width, size.height)
        .transparent(true)
        .decorations(false)
        .shadow(false)
        .maximizable(false)
        .always_on_top(true)
        .visible_on_all_workspaces(true)
        .skip_taskbar(true)
        .accept_first_mouse(true)
        .focused(false)
        .visible(false)
        .build()?;
    let app = app.clone();
    Ok(window.clone().run_on_main_thread(move || {
        log(place(&window, &mut state::<Pet>(&app)));
        log(window.show());
        if !std::mem::replace(&mut state::<Pet>(&app).is_followed, true) {
            thread::spawn(move || keep_following(&app));
        }
    })?)
}

pub fn reload(app: &AppHandle) -> Result {
    window(app).map_or(Ok(()), |window| Ok(window.navigate(origin::page(app, PAGE)?)?))
}

#[tauri::command]
pub fn size_pet(window: WebviewWindow, width: f64, height: f64) -> Result {
    let pet = &mut state::<Pet>(window.app_handle());
    log(note_drag(&window, pet));
    let side = |side: f64| side.ceil().clamp(SIDES.0, SIDES.1);
    pet.size = LogicalSize::new(side(width), side(height));
    place(&window, pet)
}

#[tauri::command]
pub fn drag_pet(window: WebviewWindow) -> Result {
    state::<Pet>(window.app_handle()).was_dragged = true;
    Ok(window.start_dragging()?)
}

fn keep_following(app: &AppHandle) {
    loop {
        thread::sleep(POLL);
        if let Some(window) = window(app) {
            log(app.run_on_main_thread(move || log(follow(&window))));
        }
    }
}

fn follow(window: &WebviewWindow) -> Result {
    let pet = &mut state::<Pet>(window.app_handle());
    log(note_drag(window, pet));
    let corners = |screen: &Monitor| (*screen.position(), *screen.size());
    let focused = focused_screen(window)?;
    if focused.is_some() && focused.as_ref().map(corners) != pet.screen.as_ref().map(corners) {
        pet.screen = focused;
        place(window, pet)?;
    }
    Ok(())
}

fn screen_at(window: &WebviewWindow, point: PhysicalPosition<f64>) -> Result<Option<Monitor>> {
    Ok(window.available_monitors()?.into_iter().find(|screen| {
        let (at, size) = (screen.position().cast::<f64>(), screen.size().cast::<f64>());
        (at.x..at.x + size.width).contains(&point.x)
            && (at.y..at.y + size.height).contains(&point.y)
    }))
}

fn focused_screen(window: &WebviewWindow) -> Result<Option<Monitor>> {
    screen_at(window, window.cursor_position()?)
}

/// Where the window's top left corner is when it has no margins.
fn corner(screen: &Monitor, size: LogicalSize<f64>) -> [f64; 2] {
    let (area, size) = (screen.work_area(), size.to_physical::<f64>(screen.scale_factor()));
    [
        f64::from(area.position.x) + f64::from(area.size.width) - size.width,
        f64::from(area.position.y) + f64::from(area.size.height) - size.height,
    ]
}

/// Takes the margins from where the person has put the window.
fn note_drag(window: &WebviewWindow, pet: &mut Pet) -> Result {
    if !pet.was_dragged {
        return Ok(());
    }
    let (at, size) = (window.outer_position()?.cast::<f64>(), window.inner_size()?.cast::<f64>());
    let middle = PhysicalPosition::new(at.x + size.width / 2.0, at.y + size.height / 2.0);
    let Some(screen) = screen_at(window, middle)? else { return Ok(()) };
    let [x, y] = corner(&screen, pet.size);
    let margins = [x - at.x, y - at.y].map(|it| (it / screen.scale_factor()).max(0.0));
    pet.screen = Some(screen);
    settings::keep_pet_margins(window.app_handle(), margins)
}

fn place(window: &WebviewWindow, pet: &mut Pet) -> Result {
    pet.was_dragged = false;
    // Equal bounds fix its size. GTK would not shrink a window that is marked as not resizable.
    window.set_size_constraints(tauri::WindowSizeConstraints {
        min_width: Some(tauri::LogicalUnit::new(pet.size.width).into()),
        max_width: Some(tauri::LogicalUnit::new(pet.size.width).into()),
        min_height: Some(tauri::LogicalUnit::new(pet.size.height).into()),
        max_height: Some(tauri::LogicalUnit::new(pet.size.height).into()),
    })?;
    window.set_size(pet.size)?;
    if pet.screen.is_none() {
        pet.screen = focused_screen(window)?;
    }
    let Some(screen) = &pet.screen else { return Ok(()) };
    let ([x, y], start) = (corner(screen, pet.size), screen.work_area().position.cast::<f64>());
    let margins = settings::get(window.app_handle()).pet_margins;
    let [right, bottom] = margins.map(|margin| margin.max(0.0) * screen.scale_factor());
    let at = PhysicalPosition::new((x - right).max(start.x), (y - bottom).max(start.y));
    Ok(window.set_position(at)?)
}
