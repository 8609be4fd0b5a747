"""TodoMVC's Backbone example (MIT): unlabelled controls, hover, double click, and state in localStorage."""

from benchmarks.real_apps.definition import App, bug
from benchmarks.real_apps.hosting import static_server

LIST = "js/views/app-view.js"
ITEM = "js/views/todo-view.js"

BUGS = (
    bug(
        "todo_not_stored",
        "add_todos",
        "New todos are shown but gone after a reload.",
        LIST,
        "app.todos.create(",
        "app.todos.add(",
    ),
    bug(
        "order_reversed",
        "add_todos",
        "After a reload the list is upside down.",
        "js/collections/todos.js",
        "this.last().get('order') + 1",
        "this.first().get('order') - 1",
    ),
    bug(
        "counter_counts_all",
        "complete_todo",
        "The counter includes completed todos.",
        LIST,
        "app.todos.remaining().length",
        "app.todos.length",
    ),
    bug(
        "tick_not_stored", "complete_todo", "A tick is lost on reload.", "js/models/todo.js", "this.save(", "this.set("
    ),
    bug(
        "rename_lost",
        "rename_todo",
        "Enter closes the editor and keeps the old title.",
        ITEM,
        "this.model.save({ title: trimmedValue });",
        "this.model.save();",
    ),
    bug(
        "escape_saves",
        "rename_todo",
        "Escape saves the edit.",
        ITEM,
        "if (e.which === ESC_KEY) {",
        "if (e.which === ESC_KEY) { this.close();",
    ),
    bug(
        "wrong_todo_deleted",
        "delete_todo",
        "The last todo is deleted instead of the chosen one.",
        ITEM,
        "this.model.destroy();",
        "app.todos.last().destroy();",
    ),
    bug(
        "delete_button_dead",
        "delete_todo",
        "The delete button does nothing.",
        ITEM,
        "'click .destroy'",
        "'click .remove'",
    ),
    bug(
        "counter_stale",
        "delete_todo",
        "The counter is not updated after a deletion.",
        LIST,
        "app.todos, 'all',",
        "app.todos, 'add reset change filter',",
    ),
    bug(
        "active_filter_ignored",
        "filter_todos",
        "Active shows completed todos too.",
        ITEM,
        "app.TodoFilter === 'active'",
        "app.TodoFilter === 'Active'",
    ),
    bug(
        "completed_filter_ignored",
        "filter_todos",
        "Completed shows active todos too.",
        ITEM,
        "app.TodoFilter === 'completed'",
        "app.TodoFilter === 'complete'",
    ),
    bug(
        "clear_removes_all",
        "clear_completed",
        "Clear completed removes active todos too.",
        LIST,
        "_.invoke(app.todos.completed(),",
        "_.invoke(app.todos.toArray(),",
    ),
    bug(
        "toggle_all_skips_first",
        "clear_completed",
        "Marking all as complete skips the first todo.",
        LIST,
        "app.todos.each(function (todo) {",
        "app.todos.rest().forEach(function (todo) {",
    ),
)

STATE = """(localStorage.getItem('todos-backbone') || '').split(',').filter(Boolean)
  .map(id => JSON.parse(localStorage.getItem('todos-backbone-' + id)))
  .sort((a, b) => a.order - b.order)
  .map(({title, completed}) => ({title, completed}))"""

APP = App(
    name="todomvc",
    installer="npm",
    packages={"0.1.1": ("todomvc@0.1.1",)},
    code="node_modules/todomvc/examples/backbone",
    command=lambda code, data, port: static_server(code, port),
    bugs=BUGS,
    state_script=STATE,
)
