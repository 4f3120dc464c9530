package desktop

// Forget has the next action read every widget anew.
func (d *Driver) Forget() { d.scene.root = nil }
