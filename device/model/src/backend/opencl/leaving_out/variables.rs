//! Commands that change the variables through which loaders find drivers and layers.

use crate::data::System;
use crate::text::shell_word;

impl System {
    fn list_separator(&self) -> &'static str {
        if self.is_on("windows") { ";" } else { ":" }
    }

    /// The items of a variable that lists them as `PATH` does.
    pub(crate) fn items_of(&self, variable: &str) -> Vec<&str> {
        let value = self.variables.get(variable).map_or("", String::as_str);
        value.split(self.list_separator()).filter(|item| !item.is_empty()).collect()
    }

    /// A command after which `variable` lists `items`, or is unset if there are none.
    pub(crate) fn command_to_list(&self, variable: &str, items: &[&str]) -> String {
        if items.is_empty() {
            return self.command_to_unset(variable);
        }
        self.command_to_export(variable, &items.join(self.list_separator()))
    }

    pub(crate) fn command_to_export(&self, variable: &str, value: &str) -> String {
        if self.is_on("windows") {
            format!("$env:{variable} = '{}'", value.replace('\'', "''"))
        } else {
            format!("export {variable}={}", shell_word(value))
        }
    }

    /// One line that runs `commands` one after another.
    pub(crate) fn in_turn(&self, commands: &[String]) -> String {
        commands.join(if self.is_on("windows") { "; " } else { " && " })
    }
}
