"""What people look at: reports, charts, layer styles and dialogs."""
