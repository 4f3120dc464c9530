export const token = () => localStorage.getItem("token");

export function logOut() {
  localStorage.removeItem("token");
  dispatchEvent(new Event("session"));
}

export async function call(method, path, body) {
  const response = await fetch(import.meta.env.VITE_API + path, {
    method,
    headers: { "Content-Type": "application/json", ...(token() && { Authorization: `Bearer ${token()}` }) },
    ...(body && { body: JSON.stringify(body) }),
  });
  if (response.status === 401 && token()) logOut();
  return { ok: response.ok, data: await response.json() };
}
