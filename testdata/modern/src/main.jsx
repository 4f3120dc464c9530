import { AppBar, Button, Container, Menu, MenuItem, Toolbar } from "@mui/material";
import { StrictMode, useEffect, useState } from "react";
import { createRoot } from "react-dom/client";
import { logOut, token } from "./api.js";
import { Login, Plots, Reports } from "./pages.jsx";
import { Wizard } from "./wizard.jsx";

const pages = { "/": ["Plots", Plots], "/reports": ["Reports", Reports], "/order": ["Order seeds", Wizard] };
const read = () => ({ path: location.pathname, signedIn: Boolean(token()) });

function App() {
  const [{ path, signedIn }, setPlace] = useState(read);
  const [menu, setMenu] = useState(null);
  useEffect(() => {
    const update = () => setPlace(read());
    for (const name of ["popstate", "session"]) addEventListener(name, update);
    return () => {
      for (const name of ["popstate", "session"]) removeEventListener(name, update);
    };
  }, []);
  if (!signedIn) return <Login />;
  const go = (event) => {
    event.preventDefault();
    history.pushState(null, "", event.currentTarget.href);
    setPlace(read());
  };
  const [, Page] = pages[path] ?? pages["/"];
  return (
    <>
      <AppBar position="static">
        <Toolbar component="nav">
          {Object.entries(pages).map(([href, [name]]) => (
            <Button key={href} color="inherit" href={href} onClick={go}>{name}</Button>
          ))}
          <Button color="inherit" aria-haspopup="menu" onClick={(event) => setMenu(event.currentTarget)}>Account</Button>
          <Menu anchorEl={menu} open={Boolean(menu)} onClose={() => setMenu(null)}>
            <MenuItem onClick={() => setMenu(null)}>Help</MenuItem>
            <MenuItem onClick={logOut}>Sign out</MenuItem>
          </Menu>
        </Toolbar>
      </AppBar>
      <Container component="main" sx={{ py: 3 }}><Page /></Container>
    </>
  );
}

createRoot(document.getElementById("root")).render(<StrictMode><App /></StrictMode>);
