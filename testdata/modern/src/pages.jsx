import {
  Alert, Button, Dialog, DialogActions, DialogContent, DialogTitle, MenuItem, Stack,
  Table, TableBody, TableCell, TableRow, TextField, Typography,
} from "@mui/material";
import { useEffect, useState } from "react";
import { call } from "./api.js";

export function Login() {
  const [error, setError] = useState("");
  const submit = async (event) => {
    event.preventDefault();
    const { ok, data } = await call("POST", "/token", Object.fromEntries(new FormData(event.target)));
    if (!ok) return setError(data.error);
    localStorage.setItem("token", data.token);
    dispatchEvent(new Event("session"));
  };
  return (
    <Stack component="form" spacing={2} onSubmit={submit} sx={{ m: 4, maxWidth: 320 }}>
      <Typography variant="h4" component="h1">Welcome back</Typography>
      {error && <Alert severity="error">{error}</Alert>}
      <TextField label="Email" name="email" />
      <TextField label="Password" name="password" type="password" />
      <Button type="submit">Continue</Button>
    </Stack>
  );
}

// Planted: the dialog saves a plot of a negative area, and the API fails on it.
export function Plots() {
  const [plots, setPlots] = useState([]);
  const [draft, setDraft] = useState(null);
  const [error, setError] = useState("");
  const load = () => call("GET", "/plots").then(({ ok, data }) => ok && setPlots(data), () => {});
  useEffect(() => void load(), []);
  const save = async () => {
    const { ok, data } = await call("POST", "/plots", draft);
    if (!ok) return setError(data.error);
    setDraft(null);
    load();
  };
  const bind = (name) => ({ value: draft?.[name] ?? "", onChange: (event) => setDraft({ ...draft, [name]: event.target.value }) });
  return (
    <>
      <Typography variant="h4" component="h1">Plots</Typography>
      <Button onClick={() => { setError(""); setDraft({}); }}>New plot</Button>
      <Table>
        <TableBody>
          {plots.map((plot) => (
            <TableRow key={plot.id}>
              <TableCell>{plot.name}</TableCell>
              <TableCell><Button onClick={() => call("DELETE", `/plots/${plot.id}`).then(load)}>Delete</Button></TableCell>
            </TableRow>
          ))}
        </TableBody>
      </Table>
      <Dialog open={Boolean(draft)} onClose={() => setDraft(null)}>
        <DialogTitle>New plot</DialogTitle>
        <DialogContent>
          {error && <Alert severity="error">{error}</Alert>}
          <TextField label="Name" margin="dense" fullWidth {...bind("name")} />
          <TextField label="Area" margin="dense" type="number" fullWidth {...bind("area")} />
        </DialogContent>
        <DialogActions>
          <Button onClick={() => setDraft(null)}>Cancel</Button>
          <Button onClick={save}>Save</Button>
        </DialogActions>
      </Dialog>
    </>
  );
}

const harvests = { Spring: { kilograms: 12 }, Summer: { kilograms: 48 }, Autumn: { kilograms: 31 } };

// Planted: there is no harvest for one of the seasons.
export function Reports() {
  const [{ season, kilograms }, setReport] = useState({ season: "Spring", kilograms: 12 });
  const choose = ({ target }) => setReport({ season: target.value, kilograms: harvests[target.value].kilograms });
  return (
    <Stack spacing={2} sx={{ maxWidth: 320 }}>
      <Typography variant="h4" component="h1">Reports</Typography>
      <TextField select label="Season" value={season} onChange={choose}>
        {["Spring", "Summer", "Autumn", "Winter"].map((name) => <MenuItem key={name} value={name}>{name}</MenuItem>)}
      </TextField>
      <Typography>{kilograms} kg</Typography>
    </Stack>
  );
}
