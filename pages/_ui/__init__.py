"""Widgets that the pages share. Pages ask, call heacore, and show; they hold no science."""

from pages._ui import state
from pages._ui.conditions import distinct, pick_condition_columns, pick_conditions
from pages._ui.controls import (
    UNLABELLED,
    check,
    choose,
    choose_many,
    number,
    optional_number,
    span,
    tabs,
    text,
)
from pages._ui.display import LINK, chart, charts, download_button, table, two_to_a_row
from pages._ui.entries import entry_actions, pick_entry
from pages._ui.frame import action, notify, page
from pages._ui.messages import input_errors, plain
from pages._ui.pickers import (
    BUILT_IN,
    column_labels,
    filter_rows,
    ingot,
    load,
    models_of,
    pick_ingot,
    pick_model,
    pick_output,
    pick_preset,
    pick_seed,
    pick_source,
    pick_target,
    trained_runs,
)
from pages._ui.prediction import result_with_predictions
from pages._ui.runs import downloads, pick_run, report_button, show_result, show_run, start_run
