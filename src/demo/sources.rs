//! The invented app's sources, so that the demo's rows have a file and a line.

const DIR: &str = "app/src/main/kotlin/com/example/pantry";

pub struct Source {
    pub name: &'static str,
    pub text: &'static str,
}

impl Source {
    pub fn path(&self) -> String {
        format!("{DIR}/{}", self.name)
    }

    /// `File.kt:12`, for the first line that holds `code`.
    pub fn place_of(&self, code: &str) -> String {
        let line = self.text.lines().take_while(|line| !line.contains(code)).count() + 1;
        format!("{}:{line}", self.name)
    }
}

pub const ALL: [&Source; 3] = [&APP, &STORE, &FEED];

const APP: Source = Source {
    name: "PantryApp.kt",
    text: r#"package com.example.pantry

import android.app.Application
import androidx.tracing.trace
import kotlin.concurrent.thread

class PantryApp : Application() {
    override fun onCreate() {
        super.onCreate()
        thread(name = "sync-1") { RecipeStore.sync() }
        trace("Settings.load") { Settings.load(filesDir) }
        trace("Partners.detect") {
            PARTNER_APPS.filter { packageManager.getLaunchIntentForPackage(it) != null }
        }
    }
}
"#,
};

pub const STORE: Source = Source {
    name: "RecipeStore.kt",
    text: r#"package com.example.pantry

import androidx.tracing.trace

object RecipeStore {
    private var index = RecipeIndex.EMPTY

    fun sync() {
        synchronized(this) {
            index = trace("RecipeIndex.rebuild") { RecipeIndex.rebuild() }
        }
    }

    fun favourites(): List<Recipe> = trace("RecipeStore.favourites") {
        synchronized(this) { index.favourites() }
    }
}
"#,
};

const FEED: Source = Source {
    name: "FeedAdapter.kt",
    text: r#"package com.example.pantry

import androidx.tracing.trace

class FeedAdapter(private val recipes: List<Recipe>) {
    fun bind(card: RecipeCard, position: Int) = trace("bindCard#$position") {
        card.show(Markdown.render(recipes[position].text))
    }
}
"#,
};
