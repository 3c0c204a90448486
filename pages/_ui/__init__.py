"""Widgets that the pages share. Pages ask, call heacore, and show; they hold no science."""

from pages._ui.display import (
    LINK,
    UNLABELLED,
    chart,
    charts,
    download_button,
    input_errors,
    page,
    plain,
    select,
    table,
    tabs,
)
from pages._ui.pickers import (
    cached_model,
    filter_rows,
    pick_dataset,
    pick_ingot,
    pick_model,
    pick_preset,
    pick_seed,
    pick_target,
    pick_trained,
    trained_runs,
)
from pages._ui.prediction import result_with_predictions
from pages._ui.runs import downloads, latest_run, report_button, show_result, show_run, start_run
