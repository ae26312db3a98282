"""A message across the window that stays until it is dismissed, and stops no work."""

from PySide6.QtWidgets import QFrame

from pilehit.gui.widgets.basics import button, row, text_label

LONGEST_TEXT = 600


class Banner(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "problem")
        self.text = text_label(wrap=True)
        layout = row((self.text, 1), button("Dismiss", self.hide), margin=6)
        layout.setContentsMargins(12, 4, 8, 4)
        self.setLayout(layout)
        self.hide()

    def show_problem(self, message: str) -> None:
        self.text.setText(f"⚠  {message[:LONGEST_TEXT]}")
        self.show()
