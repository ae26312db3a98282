"""The parts of the report that need Qt: its pictures, its pages and the PDF."""
