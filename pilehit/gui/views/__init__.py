"""The tabs, in the order of a day's work."""

# Title -> the module here and its View class. Each is imported and built when first shown.
VIEWS = {
    "Set up": ("setup", "SetupView"),
    "Record": ("record", "RecordView"),
    "Label": ("label", "LabelView"),
    "Train": ("train", "TrainView"),
    "Locate": ("locate", "LocateView"),
    "Diagnose": ("diagnose", "DiagnoseView"),
    "Report": ("report", "ReportView"),
}
